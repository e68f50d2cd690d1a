// Opens the editor at the line that the address names.
window.addEventListener("load", () => {
  const editor = document.querySelector(".pp-editor");
  const line = Number(new URLSearchParams(location.search).get("line")) || 1;
  const offset = editor.value.split("\n", line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(offset, offset);
  editor.scrollTop = (line - 1) * parseFloat(getComputedStyle(editor).lineHeight);
});

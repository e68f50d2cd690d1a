const units = [...document.querySelectorAll("details.unit")];
const filter = document.getElementById("filter");
const controls = filter.elements;

function applyFilter() {
  const words = controls.words.value.toLowerCase().split(/\s+/);
  const verdict = controls.verdict.value;
  for (const unit of units) {
    const matches = words.every((word) => unit.dataset.words.includes(word));
    unit.hidden = !matches || (verdict !== "" && unit.dataset.verdict !== verdict);
  }
  controls.count.value = `${units.filter((unit) => !unit.hidden).length} of ${units.length}`;
}

function reveal(hash) {
  const unit = units.find((candidate) => `#${candidate.id}` === hash);
  if (!unit) return;
  if (unit.hidden) {
    filter.reset();
    applyFilter();
  }
  unit.open = true;
  unit.scrollIntoView();
}

function setOpen(open) {
  for (const unit of units) unit.open = open && !unit.hidden;
}

filter.hidden = false;
filter.addEventListener("input", applyFilter);
filter.addEventListener("submit", (event) => event.preventDefault());
controls.open.addEventListener("click", () => setOpen(true));
controls.close.addEventListener("click", () => setOpen(false));
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash));
addEventListener("hashchange", () => reveal(location.hash));
applyFilter();
reveal(location.hash);

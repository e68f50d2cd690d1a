// A task's page: the live timeline, and the box that ticks every unit.
(() => {
  document.getElementById("tick-all")?.addEventListener("change", (event) => {
    for (const box of document.querySelectorAll("input[name=units]")) box.checked = event.target.checked;
  });
  const chosen = document.querySelector(".pp-chosen");
  if (chosen) chosen.closest(".pp-scrolls").scrollTop = chosen.offsetTop - 120;

  const timeline = document.getElementById("timeline");
  const showNewest = () => (timeline.scrollTop = timeline.scrollHeight);
  // The theme hides the page until its own script has run.
  window.addEventListener("load", showNewest);
  if (!timeline.dataset.events) return;

  const events = new EventSource(timeline.dataset.events);
  events.addEventListener("round", (event) => {
    const round = JSON.parse(event.data);
    if (timeline.querySelector(`[data-id="${round.id}"]`)) return;
    const item = Object.assign(document.createElement("li"), { title: round.thought });
    item.dataset.id = round.id;
    item.className = round.success ? "pp-verified" : "pp-mismatch";
    const parts = {
      span: `${round.run}.${round.round}`,
      code: round.tool,
      p: round.observation,
      time: `${(round.duration_ms / 1000).toFixed(1)} s`,
    };
    for (const [tag, textContent] of Object.entries(parts)) {
      item.append(Object.assign(document.createElement(tag), { textContent }));
    }
    timeline.append(item);
    showNewest();
  });
  events.addEventListener("status", (event) => {
    const { status, stage, progress } = JSON.parse(event.data);
    const badge = document.getElementById("status");
    badge.textContent = badge.dataset[status];
    document.getElementById("stage").textContent = progress ? `${stage} ${progress.done}/${progress.total}` : stage;
  });
  events.addEventListener("end", () => {
    events.close();
    location.reload();
  });
})();

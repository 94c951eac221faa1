// One bit for each row, in the browser's storage. A later audit starts with none: what it lists is still broken.
const TICKS_KEY = "linkaudit ticks";
const REPORTS_KEPT = 40;
const ticks = new Uint8Array(Math.ceil(rows.length / 8));
const isTicked = ({ index }) => Boolean(ticks[index >> 3] & (1 << (index & 7)));
const canTick = ({ target }) => target.rank <= VERDICTS.indexOf("warning");
const tickBoxes = new WeakMap();
const storedTicks = () => JSON.parse(localStorage.getItem(TICKS_KEY)) ?? {};

function usingStorage(action) {
  try {
    action();
  } catch {
    byId("no-storage").hidden = false;
  }
}

const loadTicks = () => usingStorage(() => {
  ticks.fill(0).set(Uint8Array.from(atob(storedTicks()[data.id] ?? ""), (byte) => byte.charCodeAt(0)));
});

const saveTicks = () => usingStorage(() => {
  const others = Object.entries(storedTicks()).filter(([id]) => id !== data.id).slice(1 - REPORTS_KEPT);
  localStorage.setItem(TICKS_KEY, JSON.stringify(Object.fromEntries([...others, [data.id, btoa(String.fromCharCode(...ticks))]])));
});

function updateTickBox(box) {
  const group = tickBoxes.get(box);
  box.checked = group.every(isTicked);
  box.indeterminate = !box.checked && group.some(isTicked);
}

function tickBox(someRows, name) {
  const group = someRows.filter(canTick);
  if (!group.length) return span("tick");
  const box = element("input", { type: "checkbox", ariaLabel: `Done: ${name}` });
  box.onchange = () => {
    for (const { index } of group) {
      if (box.checked) ticks[index >> 3] |= 1 << (index & 7);
      else ticks[index >> 3] &= ~(1 << (index & 7));
    }
    saveTicks();
    showTicks();
  };
  tickBoxes.set(box, group);
  updateTickBox(box);
  return element("label", { className: "tick" }, box);
}

function showTicks() {
  document.querySelectorAll(".tick input").forEach(updateTickBox);
  const toDo = rows.filter((row) => canTick(row) && !row.target.section);
  const done = toDo.filter(isTicked).length;
  byId("progress").textContent = done ? `${number(done)} of ${counted(toDo.length, "row")} ticked off` : "";
}

// Ticks are in the browser's storage, by a hash of the row, so that the next audit keeps those of unchanged rows.
const TICKS_KEY = `linkaudit ticks ${data.name}`;
const TICKS_KEPT = 60_000; // the latest
let ticks = new Map(); // the start of the audit in whose report each was set
const canTick = ({ target }) => target.rank <= VERDICTS.indexOf("warning");
const tickBoxes = new WeakMap();

// FNV-1a, twice. A link that was fixed and has broken again is first seen at another time.
function tickKey(row) {
  if (row.tickKey) return row.tickKey;
  const text = [row.page.url, row.target.url, row.target.verdict, row.target.firstSeen, row.href].join("\n");
  let [a, b] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    a = Math.imul(a ^ text.charCodeAt(index), 0x01000193);
    b = Math.imul(b ^ text.charCodeAt(index), 0x5bd1e995);
  }
  return (row.tickKey = (a >>> 0).toString(36) + (b >>> 8).toString(36));
}

const isTicked = (row) => ticks.size > 0 && ticks.has(tickKey(row));
const wasTickedEarlier = (row) => isTicked(row) && ticks.get(tickKey(row)) < Math.floor(data.started);

function usingStorage(action) {
  try {
    action();
  } catch {
    byId("no-storage").hidden = false;
  }
}

const loadTicks = () => usingStorage(() => (ticks = new Map(JSON.parse(localStorage.getItem(TICKS_KEY)))));
const saveTicks = () => usingStorage(() => localStorage.setItem(TICKS_KEY, JSON.stringify([...ticks].slice(-TICKS_KEPT))));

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
    for (const row of group) {
      if (box.checked) ticks.set(tickKey(row), Math.floor(data.started));
      else ticks.delete(tickKey(row));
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
  const earlier = toDo.filter(wasTickedEarlier).length;
  const note = earlier ? `; this audit still found ${number(earlier)} that ${earlier > 1 ? "were" : "was"} ticked before it` : "";
  byId("progress").textContent = done ? `${number(done)} of ${counted(toDo.length, "row")} ticked off${note}` : "";
}

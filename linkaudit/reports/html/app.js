const GROUPS_AT_ONCE = 50;
const FIRST_FIXES = 5;
const CHANGES = { new: "newly broken", fixed: "fixed" };
const controls = byId("controls");

function showHeader({ summary, started, rowsLeftOut }) {
  const broken = summary.targets.broken;
  byId("headline").textContent = (broken ? counted(broken, "broken link") : "No broken links") + (summary.complete ? "" : " so far");
  const changes = Object.keys(CHANGES).filter((name) => summary.changes[name]).map((name) => `${number(summary.changes[name])} ${CHANGES[name]}`);
  const unread = summary.pages_unread && `${number(summary.pages_unread)} left unread`;
  byId("about").textContent = [day(started), `${counted(summary.pages_read, "page")} read`, unread, ...changes].filter(Boolean).join(" · ");
  const notices = [
    summary.why && `The audit is incomplete: ${summary.why}.`,
    summary.structural,
    rowsLeftOut && `${counted(rowsLeftOut, "more row")} did not fit in this page. The CSV and JSON reports have them all.`,
  ];
  byId("notices").append(...notices.filter(Boolean).map((text) => element("p", { className: "notice" }, text)));
}

function fillFilter(name, everything) {
  const groups = grouped(targets.filter((target) => target[name]), (target) => target[name]).sort((a, b) => b.length - a.length);
  const option = (group) => element("option", { value: group[0][name] }, `${group[0][name].replaceAll("_", " ")} (${number(group.length)})`);
  byId(name).append(element("option", { value: "" }, everything), ...groups.slice(0, 2000).map(option));
}

function showList() {
  const found = matching({
    words: byId("search").value.toLowerCase().split(/\s+/).filter(Boolean),
    verdict: byId("verdict").value,
    reason: byId("reason").value,
    host: byId("host").value,
  });
  const byPage = controls.elements.view.value === "page";
  const groups = grouped(found, (row) => (byPage ? row.source : row.target)).sort(worstFirst);
  const tally = `${counted(groups.length, byPage ? "page" : "target")}, ${counted(found.length, "row")}`;
  byId("count").textContent = found.length ? tally : rows.length ? "Nothing matches." : "Nothing to list.";
  byId("list").replaceChildren();
  paged(byId("list"), groups, GROUPS_AT_ONCE, byPage ? pageView : targetView);
}

function showTarget(url) {
  controls.reset();
  byId("search").value = url;
  showList();
  const first = byId("list").querySelector("details");
  first.open = true;
  first.querySelector("summary").focus();
  controls.scrollIntoView();
}

showHeader(data);
byId("charts").append(...charts(data));
byId("first-list").append(...firstFixes(FIRST_FIXES).map((fix) => firstFix(fix, showTarget)));
byId("first").hidden = !byId("first-list").children.length;
fillFilter("verdict", "Every verdict");
fillFilter("reason", "Every reason");
fillFilter("host", "Every host");
showList();
controls.oninput = showList;
controls.onsubmit = (event) => event.preventDefault();
document.onkeydown = (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
};

const ROWS_AT_ONCE = 30;
const badge = (verdict) => element("span", { className: `badge ${verdict}` }, verdict);
const suggestionNote = (url, lead = "Use ") => url && element("p", { className: "ok" }, lead, link(url, shortUrl(url)));

// A text fragment makes the browser scroll to the link and mark it.
function textFragmentUrl(row) {
  if (row.tag === "pdf") return `${row.source}#page=${row.line}`;
  if (row.tag !== "a" || !row.text) return row.source;
  const words = row.text.split(" ").slice(0, 12).join(" ");
  return `${row.source}#:~:text=${encodeURIComponent(words.toWellFormed()).replaceAll("-", "%2D")}`;
}

function occurrence(row) {
  const position = row.file || (row.line && `${row.tag === "pdf" ? "page" : "line"} ${row.line}`);
  const details = [position, row.text ? `“${row.text}”` : row.tag && `<${row.tag}>`, row.count > 1 && `${row.count} times`];
  return element("p", { className: "muted" }, details.filter(Boolean).join(" · "), row.href && [" · ", element("code", {}, row.href)]);
}

function targetDetails(target) {
  const hops = target.chain.flatMap(([url, status], index) => [index ? " → " : "", link(url, shortUrl(url)), status ? ` (${status})` : ""]);
  const isBrokenExternal = target.verdict === "broken" && !target.isOwn && isWeb(target.url) && target.reason !== "forbidden";
  return [
    hops.length > 0 && element("p", { className: "muted" }, "Redirects: ", hops),
    isBrokenExternal && element("p", {}, link(`https://web.archive.org/web/2/${target.url}`, "Look for it in the Wayback Machine")),
  ];
}

function templateNote(group) {
  return isInTemplate(group) && `It is the same link on ${counted(group.length, "page")}, so it is probably in a shared template: one edit fixes them all.`;
}

// The content is built on first opening, which keeps long lists fast.
function expandable(heading, build) {
  const details = element("details", {}, element("summary", {}, heading));
  details.ontoggle = () => {
    if (details.children.length === 1) details.append(element("div", { className: "inside" }, build()));
  };
  return details;
}

function listOf(group, render) {
  const list = element("ul");
  paged(list, group, ROWS_AT_ONCE, (row) => element("li", {}, render(row)));
  return list;
}

function heading(verdict, name, why, tally) {
  return [
    element("span", { className: "tally" }, tally),
    badge(verdict),
    element("span", { className: "name" }, name),
    element("span", { className: "why muted" }, why),
  ];
}

function targetView(group) {
  const { target, suggestion } = group[0];
  const isShared = group.every((row) => row.suggestion === suggestion);
  const why = [target.error, isShared && suggestion && `use ${shortUrl(suggestion)}`].filter(Boolean).join(" · ");
  return expandable(heading(target.verdict, shortUrl(target.url), why, counted(group.length, "page")), () => [
    isWeb(target.url) && element("p", {}, link(target.url, "Open the target")),
    isShared && suggestionNote(suggestion),
    ...targetDetails(target),
    templateNote(group) && element("p", {}, templateNote(group)),
    listOf(group, (row) => [element("p", {}, link(textFragmentUrl(row), shortUrl(row.source))), occurrence(row), !isShared && suggestionNote(row.suggestion)]),
  ]);
}

function pageView(group) {
  const { source, target } = group[0];
  return expandable(heading(target.verdict, shortUrl(source), "", counted(group.length, "link")), () => [
    listOf(group, (row) => [
      element("p", {}, badge(row.target.verdict), " ", link(row.target.url, shortUrl(row.target.url)), " ", muted(row.target.error)),
      occurrence(row),
      suggestionNote(row.suggestion),
      ...targetDetails(row.target),
      isWeb(source) && element("p", {}, link(textFragmentUrl(row), "Show it on the page")),
    ]),
  ]);
}

function firstFix({ group, folder }, show) {
  const { target } = group[0];
  const url = folder ? folder[0] : target.url;
  const pages = counted(new Set(group.map((row) => row.source)).size, "page");
  const scope = folder
    ? `Nothing in this folder works: ${counted(new Set(group.map((row) => row.target)).size, "target")}, linked from ${pages}.`
    : templateNote(group) || `Linked from ${pages}.`;
  const button = element("button", { className: "plain", type: "button", onclick: () => show(url) }, shortUrl(url));
  return element(
    "li", {},
    element("p", {}, button, " ", element("span", { className: "broken" }, target.error)),
    element("p", { className: "muted" }, scope),
    folder ? suggestionNote(folder[3], "They seem to be under ") : suggestionNote(group[0].suggestion),
  );
}

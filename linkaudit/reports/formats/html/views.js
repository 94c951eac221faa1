const ROWS_AT_ONCE = 50;
const PLACES_SHOWN = 2;
const badge = (name) => span(`badge ${name}`, name);
const paragraph = (...children) => children.some(Boolean) && element("p", {}, ...children);
const tools = (...children) => children.flat().some(Boolean) && element("p", { className: "tools" }, ...children);
const entry = (box, ...children) => element("li", { className: "entry" }, box, element("div", {}, ...children));
const verdictBadge = ({ verdict, section }) => badge(section || verdict);
const newBadge = (group) => group.some(isNew) && badge("new");

// A link that is in a file is copied as it is written there. Otherwise its URL is.
function replacement({ suggestion, isGuess, replacement: written, file }) {
  const label = `${isGuess ? "Perhaps" : "Use"}\u00a0`;
  return [span("ok", label, link(suggestion, readable(written ?? suggestion))), (written || !file) && copyButton(written ?? suggestion)];
}

// A text fragment makes the browser scroll to the link and mark it. The words beside it tell it from the same text in the prose.
function textFragmentUrl({ page, tag, line, text, context }) {
  if (tag === "pdf") return `${page.url}#page=${line}`;
  if (tag !== "a" || !text) return page.url;
  const encoded = (words) => encodeURIComponent(words.toWellFormed()).replaceAll("-", "%2D");
  const [before, after] = (context || []).map((words) => words.split(/\s+/).filter(Boolean).join(" "));
  const words = text.split(" ");
  const parts = [before && `${encoded(before)}-`, encoded(words.slice(0, 12).join(" ")), after && words.length <= 12 && `-${encoded(after)}`];
  return `${page.url}#:~:text=${parts.filter(Boolean).join(",")}`;
}

const editLink = (page) => page.editUrl && link(page.editUrl, "Edit the page");

// Where a link is, and what to put there.
function occurrence(row, ...actions) {
  const [before, after] = (row.context || []).map(printable);
  return [
    row.context && paragraph(span("context", before, element("mark", {}, printable(row.text)), after)),
    tools(
      span("muted", positionOf(row) && [span("position", positionOf(row)), " · "], span("", labelOf(row)), row.href && [" · ", element("code", {}, printable(row.href))]),
      row.file && copyButton(positionOf(row), "Copy file:line", "place"),
      isWeb(row.page.url) && link(textFragmentUrl(row), "Show it on the page"),
      ...actions,
      wasTickedEarlier(row) && span("unverified", "Ticked before this audit, and still found"),
    ),
    row.suggestion && tools(replacement(row)),
  ];
}

function redirectsOf({ chain }) {
  const hops = chain.flatMap(([url, status], index) => [index && " → ", link(url, shortUrl(url)), status && ` (${status})`]);
  return hops.length > 0 && paragraph(span("muted", "Redirects: ", hops));
}

function targetLinks({ url, verdict, isOwn, reason }) {
  const mayBeArchived = verdict === "broken" && !isOwn && reason !== "forbidden";
  return isWeb(url) ? [link(url, "Open the target"), mayBeArchived && link(`https://web.archive.org/web/2/${url}`, "Look for it in the Wayback Machine")] : [];
}

function templateNote(group) {
  return isInTemplate(group) && `It is the same link on ${counted(group.length, "page")}, so it is probably in a shared template: one edit fixes them all.`;
}

// The content is built on first opening, which keeps long lists fast.
function expandable(group, { key, badges, name, why, tally }, opensByDefault, build) {
  const isOpen = place.opened[key] ?? opensByDefault;
  const heading = [span("tally", tally), badges, span("name", name), span("why muted", why)];
  const details = element("details", { open: isOpen }, element("summary", {}, ...heading));
  details.ontoggle = () => {
    if (details.isConnected) place.opened[key] = details.open;
    if (details.children.length === 1) details.append(element("div", { className: "inside" }, build()));
  };
  if (isOpen) details.ontoggle();
  return entry(tickBox(group, name), details);
}

function listOf(key, group, render) {
  const list = element("ul");
  paged(list, key, group, ROWS_AT_ONCE, render);
  return list;
}

const pageLink = (page, section, label) => stateLink({ view: "page", section, page: pageKey(page) }, label);

function targetView(group, isOpen) {
  const { target, suggestion, isGuess } = group[0];
  const isShared = suggestion && group.every((row) => row.suggestion === suggestion);
  const why = joined(causeOf(target), isShared && `${advice(isGuess)} ${shortUrl(suggestion)}`);
  const heading = { key: target.key, badges: [newBadge(group), verdictBadge(target)], name: shortUrl(target.url), why, tally: counted(group.length, "page") };
  return expandable(group, heading, isOpen, () => [
    tools(targetLinks(target)),
    redirectsOf(target),
    paragraph(templateNote(group)),
    listOf(target.key, group, (row) => entry(
      tickBox([row], `${heading.name} on ${shortUrl(row.page.url)}`),
      tools(
        !group.every(isNew) && newBadge([row]),
        span("name", pageName(row.page)),
        row.page.title && span("muted", shortUrl(row.page.url), row.isRepeat && " · repeats another page"),
        editLink(row.page),
        pageLink(row.page, target.section, "All on this page"),
      ),
      occurrence(row),
    )),
  ]);
}

function pageView(group, isOpen, state) {
  const { page, target } = group[0];
  const badges = [newBadge(group), badge(target.section || VERDICTS[worstRank(group)])];
  const heading = { key: `page ${page.url}`, badges, name: shortUrl(page.url), why: page.title && pageName(page), tally: counted(group.length, "link") };
  return expandable(group, heading, isOpen, () => [
    tools(isWeb(page.url) && link(page.url, "Open the page"), editLink(page), !state.page && pageLink(page, state.section, "Only this page")),
    listOf(heading.key, group, (row) => entry(
      tickBox([row], shortUrl(row.target.url)),
      paragraph(newBadge([row]), verdictBadge(row.target), span("name", shortUrl(row.target.url)), span("why muted", causeOf(row.target))),
      occurrence(row, ...targetLinks(row.target)),
      redirectsOf(row.target),
    )),
  ]);
}

// One of the problems that the terminal lists.
function firstFix({ name, filter, cause, pages: pageCount, isFolder, suggestion, isGuess }) {
  const group = matching(filter).filter((row) => isInSection(row, "")).sort(articleFirst);
  const template = filter.target && templateNote(group);
  const firstPages = grouped(group, (row) => row.page).slice(0, PLACES_SHOWN);
  const places = [...new Set(firstPages.map((same) => placeOf(same.sort(inLineOrder)[0])))];
  const more = pageCount > places.length ? ` and ${counted(pageCount - places.length, "more page")}` : "";
  const isShared = distinct(group, (row) => row.replacement ?? row.suggestion) === 1;
  // Many links on one page are easiest to fix from its top to its bottom.
  const view = filter.under && pageCount === 1 ? "page" : "";
  return entry(
    tickBox(group, shortUrl(name)),
    paragraph(newBadge(group), stateLink({ view, ...filter }, shortUrl(name), "name"), span("why broken", joined(readable(cause), filter.target && group[0]?.target.historyNote))),
    tools(
      span("muted", template || (places.length && `On ${places.join(", ")}${more}`)),
      !template && group.length > 0 && editLink(group[0].page),
      suggestion && (isFolder
        ? span("ok", "They seem to be under\u00a0", link(suggestion, shortUrl(suggestion)))
        : replacement(isShared ? group[0] : { suggestion, isGuess, file: group.some((row) => row.file) })),
    ),
  );
}

// What the list shows is kept in the address, after the #. The controls only display it.
const currentState = () => Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

function addressOf(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return `#${String(query).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

const savePlace = () => history.replaceState({ ...place, scroll: scrollY }, "");

function restorePlace() {
  place = history.state ?? { lengths: {}, opened: {} };
  showFirstFixes();
  showState();
  if (history.state) scrollTo(0, place.scroll);
  else if (location.hash.length > 1) byId("findings").scrollIntoView();
}

function go(state, replaces = false) {
  if (!replaces) savePlace();
  history[replaces ? "replaceState" : "pushState"](null, "", addressOf(state));
  place = { lengths: { first: place.lengths.first }, opened: {} };
  showState();
}

// A real link, so that it can be copied or opened in another tab.
function stateLink(state, label, className = "") {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(state);
    byId("findings").scrollIntoView();
    byId("list").querySelector("summary")?.focus({ preventScroll: true });
  };
  return element("a", { href: addressOf(state), className, onclick }, label);
}

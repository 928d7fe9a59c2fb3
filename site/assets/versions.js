// Any two kept versions of a long text, against each other. The report stores each run of words once,
// with the versions that have it, so comparing two is a matter of picking words.

/** Alternately words that both versions have, and a pair of what went and what came. */
function differences(words, from, to) {
  const parts = [""];
  for (const [run, first, end] of words) {
    const [was, is] = [from, to].map((version) => first <= version && version < end);
    if (!was && !is) continue;
    if ((was === is) !== (typeof parts.at(-1) === "string")) parts.push(was === is ? "" : ["", ""]);
    if (was && is) parts[parts.length - 1] += run;
    else parts.at(-1)[was ? 0 : 1] += run;
  }
  return parts;
}

const wordsOf = (run) => run.match(new RegExp(facts.wordPattern, "g")) ?? [];

/** Words that a version between the two took out, and a later one put back, are no edit. */
function withoutUndone(parts) {
  const result = [""];
  for (const part of parts) {
    if (typeof part === "string") {
      result[result.length - 1] += part;
      continue;
    }
    const [went, came] = part.map(wordsOf);
    const shared = Math.min(went.length, came.length);
    let [head, tail] = [0, 0];
    while (head < shared && went[head].trim() === came[head].trim()) head++;
    while (head + tail < shared && went.at(-1 - tail).trim() === came.at(-1 - tail).trim()) tail++;
    const edit = [went, came].map((words) => words.slice(head, words.length - tail).join(""));
    result[result.length - 1] += came.slice(0, head).join("");
    if (edit.some(Boolean)) result.push(edit, "");
    result[result.length - 1] += came.slice(came.length - tail).join("");
  }
  return result;
}

function editNodes(parts, isWhole) {
  const CONTEXT = 12;
  const mark = (tag, run) => (run ? [element(tag, {}, run.trimEnd()), run.slice(run.trimEnd().length)] : []);
  return parts.flatMap((part, place) => {
    if (typeof part !== "string") return [...mark("del", part[1] ? part[0].replace(/\s$/, " ") : part[0]), ...mark("ins", part[1])];
    const words = wordsOf(part);
    const [head, tail] = [place > 0 ? CONTEXT : 0, place < parts.length - 1 ? CONTEXT : 0];
    if (isWhole || words.length <= head + tail) return part;
    const gap = head && tail ? "…\n\n… " : head ? "…" : "… ";
    return words.slice(0, head).join("") + gap + words.slice(words.length - tail).join("");
  });
}

function versionsCard(field, { versions, words }) {
  const card = document.querySelector("#versions").content.firstElementChild.cloneNode(true);
  const [from, to, whole, count, output] = ["[name=from]", "[name=to]", "[name=whole]", "[role=status]", ".edit"].map((each) => card.querySelector(each));
  const when = (at) => new Date(at * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
  // Of the oldest kept version, the history may know only when it was replaced.
  const values = versions.map(({ at, is_start: isStart }) => (isStart ? String(at) : `before-${at}`));
  const options = () => versions.map(({ at, is_start: isStart }, place) => new Option(`${isStart ? "" : "Before "}${when(at)}`, values[place]));
  const chosen = (name, otherwise) => (values.includes(parameter(name)) ? values.indexOf(parameter(name)) : otherwise);
  card.querySelector("h2").textContent = `Versions of ${field}`;
  from.append(...options());
  to.append(...options());
  to.selectedIndex = chosen("to", versions.length - 1);
  from.selectedIndex = chosen("from", Math.max(to.selectedIndex - 1, 0));
  const draw = () => {
    const parts = withoutUndone(differences(words, from.selectedIndex, to.selectedIndex));
    const edits = (parts.length - 1) / 2;
    count.textContent = edits ? `${edits.toLocaleString("en")} ${edits === 1 ? "edit" : "edits"}` : "No difference";
    const nodes = document.createDocumentFragment();
    for (const node of editNodes(parts, whole.checked || !edits)) nodes.append(node);
    output.replaceChildren(nodes);
  };
  card.onchange = () => {
    setParameters({ from: from.value, to: to.value });
    draw();
  };
  draw();
  return card;
}

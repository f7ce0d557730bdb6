// What the reader has asked for, and keeping the graph, the table and the evidence in step with it.
"use strict";

const SUGGESTIONS = 14;
const sideBySide = matchMedia("(min-width: 60rem)");
const actions = {onEntity: goTo, onFact: choose};
const drawing = new Drawing(byId("graph"), actions);
const table = new FactTable(choose);

let all = null;  // every fact and entity
let subject = null;  // the entity whose neighbourhood is shown, which the address names
let factsOf = new Map();  // those that pass the filters, by entity
let centres = [];  // the entities that the search finds, the foremost first
let chosen = null;  // the fact whose evidence is shown
let added = null;  // a fact that is drawn only because it was chosen

// Start over with the lists that page.py makes.
function showFacts(lists) {
  all = readFacts(lists);
  const {facts, entities} = all;
  byId("totals").textContent = `${counted(facts.length, "fact", "facts")} about ${counted(entities.length, "entity", "entities")}`;
  byId("viewer").hidden = !facts.length;
  byId("nothing").hidden = facts.length > 0;
  if (!facts.length) return;

  const relations = commonestFirst(facts.map(fact => fact.relation));
  const options = relations.map(([relation, count]) => new Option(`${relation} (${count.toLocaleString("en")})`, relation));
  byId("relation").replaceChildren(new Option("All relations", ""), ...options);
  byId("known").hidden = facts[0].known === null;
  byId("score").min = Math.min(0.9, Math.floor(facts.at(-1).score * 100) / 100);
  byId("filters").reset();
  followAddress();
}

function addressOf(entity) {
  return entity ? `#${new URLSearchParams({entity: entity.key})}` : "#";
}

// So the browser's Back button returns to the entity before.
function goTo(entity) {
  if (entity !== subject) history.pushState(null, "", addressOf(entity));
  followAddress();
}

function followAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("entity");
  subject = all.entities.find(entity => entity.key === key) ?? null;
  byId("search").value = subject?.name ?? "";
  update();
}

function filtered() {
  const relation = byId("relation").value, known = byId("known").value, least = byId("score").valueAsNumber;
  byId("least").textContent = least.toFixed(2);
  return all.facts.filter(fact => (
    fact.score >= least && (!relation || fact.relation === relation) && (!known || String(fact.known) === known)
  ));
}

// The entities that the search finds: one with that very name first, and then those with most facts.
function searched() {
  const query = byId("search").value.trim(), name = folded(query);
  const found = query ? matching(all.entities, query).filter(entity => factsOf.has(entity)) : [...factsOf.keys()];
  const ranked = found.map(entity => ({entity, isExact: entity.folded === name, facts: factsOf.get(entity).length}));
  return ranked.sort((one, other) => other.isExact - one.isExact || other.facts - one.facts).map(({entity}) => entity);
}

function update() {
  const facts = filtered();
  factsOf = factsByEntity(facts);
  const found = searched();
  centres = subject ? [subject].filter(entity => factsOf.has(entity)) : found;
  byId("suggestions").replaceChildren(...found.slice(0, SUGGESTIONS).map(suggestion));

  const wanted = new Set(centres);
  table.show(facts.filter(fact => wanted.has(fact.head) || wanted.has(fact.tail)));
  added = null;
  draw();
  present(sideBySide.matches ? table.facts[0] : null);
}

function suggestion(entity) {
  const count = make("small", {}, factsOf.get(entity).length.toLocaleString("en"));
  const properties = {className: `chip swatch ${entity.style}`, title: entity.id ?? "", onclick: () => goTo(entity)};
  return make("button", properties, make("bdi", {}, entity.name), count);
}

function draw() {
  const part = neighbourhoods(factsOf, centres, drawing.room, added);
  const shown = part.nodes.map(node => node.entity);
  describe(shown);
  drawing.draw(part);
  drawing.choose(chosen);
}

// The graph's heading and legend.
function describe(shown) {
  const query = byId("search").value.trim();
  const only = subject ?? (centres.length === 1 ? centres[0] : null);
  const details = [];
  if (only) {
    const neighbours = new Set(factsOf.get(only)?.map(fact => otherEnd(fact, only)));
    const drawn = shown.filter(entity => neighbours.has(entity)).length;
    const part = drawn < neighbours.size ? `${drawn} of ` : "";
    details.push(only.type, only.id, part + counted(neighbours.size, "neighbour", "neighbours"));
  } else if (shown.length) {
    details.push("Choose an entity to see its neighbours.");
  }
  const overview = shown.length < factsOf.size ? "The entities with most facts" : "All entities";
  byId("subject").textContent = only?.name ?? (query ? `Entities that match “${query}”` : overview);
  byId("about").textContent = details.filter(Boolean).join(" · ");
  byId("all").hidden = !query;

  const styles = new Map(shown.map(entity => [entity.type, entity.style]));
  const isTyped = shown.some(entity => entity.type);
  const swatch = ([type, style]) => make("span", {className: `swatch ${style}`}, type ?? "no type");
  byId("legend").replaceChildren(...(isTyped ? [...styles].map(swatch) : []));
}

function choose(fact) {
  if (!drawing.shows(fact)) {
    added = fact;
    draw();
  }
  present(fact);
}

// Mark a fact in the table and the graph, and show its evidence.
function present(fact) {
  chosen = fact ?? null;
  byId("evidence").hidden = !chosen;
  table.choose(chosen);
  drawing.choose(chosen);
  if (!chosen) return;
  const others = factsOf.get(fact.head).filter(other => other !== fact && otherEnd(other, fact.head) === fact.tail);
  showEvidence(fact, evidenceOf(fact, all.strings), others, actions);
}

byId("filters").oninput = event => {
  if (event.target === byId("search") && subject) {
    subject = null;
    history.pushState(null, "", addressOf(null));
  }
  update();
};
byId("filters").onsubmit = event => {
  event.preventDefault();
  if (byId("search").value.trim() && centres.length) goTo(centres[0]);
};
byId("all").onclick = () => goTo(null);
byId("close").onclick = () => present(null);
addEventListener("popstate", () => all?.facts.length && followAddress());
new ResizeObserver(([canvas]) => canvas.contentRect.width && draw()).observe(byId("canvas"));

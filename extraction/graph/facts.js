// The facts and entities that page.py lists, and how to search them.
"use strict";

const COLOURS = 8;  // c0 to c7 in the shared stylesheet

function readFacts({strings, entities: entityRows, facts: factRows}) {
  const entities = entityRows.map(([key, name, type, id]) => ({key, name, type, id, folded: folded(name)}));
  const facts = factRows.map(([head, relation, tail, score, known, evidence, further]) => (
    {head: entities[head], relation: strings[relation], tail: entities[tail], score, known, evidence, further}
  ));
  facts.sort((one, other) => other.score - one.score);

  const types = commonestFirst(entities.map(entity => entity.type).filter(Boolean));
  const styles = new Map(types.map(([type], rank) => [type, `c${rank % COLOURS}${rank < COLOURS ? "" : " hollow"}`]));
  const untyped = types.length ? "untyped" : "c0";
  for (const entity of entities) entity.style = styles.get(entity.type) ?? untyped;
  return {strings, entities, facts};
}

// Each piece of a fact's evidence, with its text in runs. Their lengths count code points, as Python does.
function evidenceOf(fact, strings) {
  return fact.evidence.map(([text, language, source, lengths]) => {
    const characters = [...strings[text]];
    const runs = lengths.map(([length, roles]) => ({text: characters.splice(0, length).join(""), roles: strings[roles]}));
    return {runs, language: strings[language], source: strings[source]};
  });
}

// In lower case and without accents.
function folded(name) {
  return name.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().trim();
}

// The entities with these words in their name, or with this id.
function matching(entities, query) {
  const words = folded(query).split(/\s+/);
  return entities.filter(entity => entity.id === query || words.every(word => entity.folded.includes(word)));
}

// Pairs of a value and how often it occurs.
function commonestFirst(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((one, other) => other[1] - one[1]);
}

function otherEnd(fact, entity) {
  return fact.head === entity ? fact.tail : fact.head;
}

// Each entity's facts, in the order in which they are given.
function factsByEntity(facts) {
  const byEntity = new Map();
  const add = (entity, fact) => byEntity.has(entity) ? byEntity.get(entity).push(fact) : byEntity.set(entity, [fact]);
  for (const fact of facts) {
    add(fact.head, fact);
    if (fact.tail !== fact.head) add(fact.tail, fact);
  }
  return byEntity;
}

// Choosing the part of the graph that fits the picture: some centres, each with its best-scored neighbours.
"use strict";

const STAR_SPOKES = 5;  // neighbours around each of several centres
const SPOKES = 20;  // around one centre, or more in a large picture
const MOST_BRANCHES = 3;  // from each of those

// `centres` are the entities to show, the foremost first. `room` is how many entities fit. `wanted` is a fact to add.
function neighbourhoods(factsOf, centres, room, wanted) {
  const nodes = new Map();

  function addNode(entity, parent) {
    const node = {entity, parent, depth: parent ? parent.depth + 1 : 0, facts: factsOf.get(entity).length};
    nodes.set(entity, node);
    return node;
  }

  function addNeighbours(node, most) {
    const added = [];
    for (const fact of factsOf.get(node.entity)) {
      if (added.length >= most || nodes.size >= room) break;
      const neighbour = otherEnd(fact, node.entity);
      if (!nodes.has(neighbour)) added.push(addNode(neighbour, node));
    }
    return added;
  }

  if (centres.length === 1) {
    const spokes = addNeighbours(addNode(centres[0]), Math.max(SPOKES, room / 2));
    for (let round = 0; round < MOST_BRANCHES; round++) spokes.forEach(node => addNeighbours(node, 1));
  } else if (factsOf.size <= room) {
    for (const centre of centres) {
      const queue = nodes.has(centre) ? [] : [addNode(centre)];
      for (const node of queue) queue.push(...addNeighbours(node, room));
    }
  } else {
    for (const centre of centres) {
      if (nodes.size + STAR_SPOKES / 2 > room) break;
      if (!nodes.has(centre)) addNeighbours(addNode(centre), STAR_SPOKES);
    }
  }
  if (wanted) {
    const [first, second] = nodes.has(wanted.tail) ? [wanted.tail, wanted.head] : [wanted.head, wanted.tail];
    if (!nodes.has(first)) addNode(first);
    if (!nodes.has(second)) addNode(second, nodes.get(first));
  }
  return {nodes: [...nodes.values()], edges: edgesAmong(nodes, factsOf, room)};
}

// One for all the facts of a pair. Those that brought no entity in are faint, unless the picture has room for them.
function edgesAmong(nodes, factsOf, room) {
  const edges = [], done = new Set();
  for (const source of nodes.values()) {
    const shown = factsOf.get(source.entity).filter(fact => nodes.has(otherEnd(fact, source.entity)));
    done.add(source.entity);
    for (const [entity, facts] of factsByEntity(shown)) {
      const target = nodes.get(entity);
      if (!done.has(entity)) edges.push({source, target, facts, isBranch: target.parent === source});
    }
  }
  const across = edges.filter(edge => !edge.isBranch);
  for (const edge of across) edge.isFaint = across.length > room / 4 || nodes.size > room * 0.75;
  return edges;
}

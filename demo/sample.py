"""Writing the sample's text and knowledge base from the facts and phrases in `sample.toml`."""

import random
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import quote

NOTICE = "This is a small, model-written sample, not DiS-ReX. Its scores say nothing about real text."
# About people and towns that the sample lacks.
UNSEEN = {
    "en": [
        "Ada Lovelace was born in London. She died in Marylebone.",
        "Books about Franz Kafka are sold in Lisbon.",
    ],
    "fr": ["Claude Monet meurt à Giverny."],
    "es": ["La capital de Portugal es Lisboa."],
    "de": ["Bremen liegt in Deutschland."],
}

_BASE = "https://example.org/disrex-sample/"
_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"


def write_sample(folder: Path) -> tuple[dict[str, Path], Path]:
    """Write a text file for each language and one N-Triples file, and return their paths."""
    sample = _read_sample()
    languages, rng = sample["languages"], random.Random(0)
    names, statements = _names(sample), _statements(sample, rng)

    sentences: dict[str, list[str]] = {language: [] for language in languages}
    for head, relation, tail in statements:
        for language in rng.sample(languages, 2):
            phrase = rng.choice(sample["phrases"][relation][language])
            sentences[language].append(phrase.format(head=names[head][language], tail=names[tail][language]))
    triples = [f"{_iri(h)} {_iri(relation)} {_iri(t)} ." for h, relation, t in statements if relation != "NA"]
    triples += [
        f'{_iri(key)} <{_LABEL}> "{names[key][language]}"@{language} .' for key in names for language in languages
    ]

    folder.mkdir(exist_ok=True)
    text = {language: _write(folder / f"{language}.txt", sentences[language]) for language in languages}
    return text, _write(folder / "kb.nt", triples)


def write_unseen(folder: Path) -> dict[str, Path]:
    """Write the sentences that the sample lacks, in a file for each language."""
    return {language: _write(folder / f"unseen-{language}.txt", lines) for language, lines in UNSEEN.items()}


def write_types(folder: Path) -> Path:
    """Write which entities are people, countries and cities, as a second file of the knowledge base."""
    sample = _read_sample()
    types = dict.fromkeys(_names(sample), "City")
    types |= {_key(country): "Country" for country in sample["cities"]}
    types |= {_key(person): "Person" for person, _, _ in sample["people"]}
    return _write(folder / "types.nt", [f"{_iri(key)} <{_TYPE}> {_iri(kind)} ." for key, kind in types.items()])


def _read_sample() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("sample.toml").read_text(encoding="utf-8"))


def _names(sample: dict[str, Any]) -> dict[str, dict[str, str]]:
    """Each entity's name in each language, by its English name."""
    cities = [city for cities in sample["cities"].values() for city in cities] + sample["other"]["cities"]
    written = [*(person for person, _, _ in sample["people"]), *sample["cities"], *cities]
    languages = sample["languages"]
    return {_key(name): dict(zip(languages, name.split("|") * len(languages), strict=False)) for name in written}


def _statements(sample: dict[str, Any], rng: random.Random) -> list[tuple[str, str, str]]:
    statements = []
    for country, cities in sample["cities"].items():
        statements.append((_key(country), "capital", _key(cities[0])))
        statements += [(_key(city), "country", _key(country)) for city in cities]
    capitals = [_key(cities[0]) for cities in sample["cities"].values()]
    for person, born, died in sample["people"]:
        elsewhere = rng.choice([city for city in capitals if city not in (born, died)])
        statements += [(person, "birthPlace", born), (person, "deathPlace", died), (person, "NA", elsewhere)]
    return statements


def _key(name: str) -> str:
    return name.partition("|")[0]


def _iri(name: str) -> str:
    return f"<{_BASE}{quote(name.replace(' ', '_'))}>"


def _write(path: Path, lines: list[str]) -> Path:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path

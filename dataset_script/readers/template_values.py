"""The arguments of a template, and the dates, numbers and measures that they stand for."""

import functools
import re

from babel import Locale, localedata, numbers

from .document import GAP

_FIELD = re.compile(r"\{(\w+)\}")
_NUMBER = re.compile(r"([-−+]?)(\d{1,24})(?:\.(\d+))?")
_NUMERAL = re.compile(r"[IVX]+|\d\d?", re.IGNORECASE)
_ISO_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)")
_AMOUNT = re.compile(r"[-−+.]?\d")
_SPACED_THOUSANDS = ("es", "fr")  # as their Wikipedias write them
_DATES = {"en": "{d} {m} {y}", "fr": "{d} {m} {y}", "es": "{d} de {m} de {y}", "de": "{d}. {m} {y}"}
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "to(-)": " to ", "and(-)": " and "}
_SECOND_VALUES = {"à": " à ", "et": " et ", "ou": " ou ", "–": "–", "-": "–", "/": "/", "±": " ± ", "×": " × "}
_POWERS = str.maketrans("123456789-−", "¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_UNITS = {
    "C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "km3": "km³", "sqkm": "km²", "sqmi": "sq mi",
    "sqft": "sq ft", "cuft": "cu ft", "acre": "acres", "e3": "thousand ", "e6": "million ", "e9": "billion ",
}  # fmt: skip
_ROMAN = (("X", 10), ("IX", 9), ("V", 5), ("IV", 4), ("I", 1))


class Arguments(dict[str, str]):
    """Those that are not empty, by name. Unnamed ones are called "1", "2" and so on."""

    def __init__(self, name: str, written: str, language: str) -> None:
        self.name, self.language, place = name, language, 0
        for argument in written.split("|"):
            key, is_named, value = argument.partition("=")
            if not is_named:
                place += 1
                key, value = str(place), argument
            if value.strip():
                self[key.strip()] = value.strip()
        self.unnamed = [self[key] for key in sorted(filter(str.isdecimal, self), key=lambda key: (len(key), key))]

    def fill(self, pattern: str) -> str:
        """Raises `KeyError` for a field that has no argument."""
        return _FIELD.sub(lambda field: self[field[1]], pattern)


def number(written: str, language: str) -> str:
    """With the language's separators. Where those are not known, it stays as it was written."""
    parts, locale = _NUMBER.fullmatch(written), _locale(language)
    if not parts or not locale:
        return written
    sign, whole, decimals = parts.groups()
    if language in _SPACED_THOUSANDS:
        grouped = f"{int(whole):,}".replace(",", " ")
    else:
        grouped = numbers.format_decimal(int(whole), locale=locale)
    return sign + grouped + (numbers.get_decimal_symbol(locale) + decimals if decimals else "")


@functools.cache
def _locale(language: str) -> Locale | None:
    """CLDR lists some languages without any data, not even a name, and those would get English separators."""
    return Locale(language) if localedata.exists(language) and Locale(language).language_name else None


def date(arguments: Arguments, order: str) -> str:
    """From day, month and year in some `order`, of which the day and the month may be missing."""
    values = [arguments.get(place, "") for place in "123"]
    iso = _ISO_DATE.fullmatch(values[0])
    if iso:
        values, order = list(iso.groups()), "ymd"
    elif len(arguments.unnamed) == 1 or (values[0] and not values[1] and not values[2]):
        return arguments.unnamed[0]
    parts = dict(zip(order, values, strict=True))
    if parts["m"].isdecimal():
        parts["m"] = Locale(arguments.language).months["format"]["wide"][int(parts["m"])]
    parts["d"] = parts["d"].lstrip("0")
    pattern = _DATES[arguments.language]
    if not parts["m"]:
        return arguments.unnamed[0]
    pattern = pattern if parts["d"] else pattern[pattern.index("{m}") :]
    return (pattern if parts["y"] else pattern[: pattern.index("{m}") + 3]).format_map(parts)


def convert(arguments: Arguments) -> str:
    """The measure as it was given, without its conversion."""
    value, *rest = arguments.unnamed
    shown = number(value, arguments.language)
    while len(rest) > 2 and _AMOUNT.match(rest[1]):  # 3 to 5 km, or 5 ft 6 in
        shown += _RANGES.get(rest[0], f" {rest[0]} ") + number(rest[1], arguments.language)
        del rest[:2]
    scale, unit = (_UNITS[rest[0][:2]], rest[0][2:]) if re.match("e[369].", rest[0]) else ("", rest[0])
    return f"{shown} {scale}{_UNITS.get(unit, unit)}"


def quantity(arguments: Arguments) -> str:
    """A number or a range, and its units, each of which may be followed by its power."""
    value, *units = arguments.unnamed
    first, space, words = value.partition(" ")
    shown = number(first, arguments.language) + space + words
    for name in (name for name in arguments if not name.isdecimal() and name != "e"):
        shown += _SECOND_VALUES[name] + number(arguments[name], arguments.language)  # any other may add words too
    if "e" in arguments:
        shown += f"×10^{arguments['e']}"
    for previous, unit in zip([value, *units], units, strict=False):
        if previous in _SECOND_VALUES:
            shown += f" {number(unit, arguments.language)}"
        else:
            shown += unit.translate(_POWERS) if re.fullmatch("[-−]?[1-9]", unit) else f" {unit}"
    return shown


def dimensions(arguments: Arguments) -> str:
    length, width, unit = arguments.unnamed
    return f"{number(length, arguments.language)} × {number(width, arguments.language)} {unit}"


def fraction(arguments: Arguments) -> str:
    *whole, above, below = arguments.unnamed if len(arguments.unnamed) > 1 else ["1", arguments["1"]]
    return " ".join([*whole, f"{above}/{below}"])


def century(arguments: Arguments) -> str:
    numerals = [_roman(value) for value in arguments.unnamed if _NUMERAL.fullmatch(value)]
    if arguments.language == "es":
        word = {"s": "siglo ", "S": "Siglo "}.get(arguments.get("3", ""), "")
        return word + numerals[0] + {"a": " a. C.", "d": " d. C."}.get(arguments.get("2", ""), "")
    first, *others = (numeral + ("er" if numeral == "I" else "e") for numeral in numerals)
    words = [value for value in arguments.unnamed if not _NUMERAL.fullmatch(value) and value not in ("e", "er", "s")]
    shown = f"{first} {words[0] if words else 'et'} {others[0]} siècles" if others else f"{first} siècle"
    return first if "mini" in arguments.name else shown + (" av. J.-C." if arguments.name.startswith("-") else "")


def in_language(arguments: Arguments) -> str:
    """A foreign word after its language's name, such as "englisch word". The template is named after the code."""
    name = Locale(arguments.language).languages.get(arguments.name, "").lower()
    return f"{name} {arguments.get('1', '')}".strip() or GAP


def _roman(written: str) -> str:
    if not written.isdecimal():
        return written.upper()
    numeral, rest = "", int(written)
    for letters, value in _ROMAN:
        times, rest = divmod(rest, value)
        numeral += letters * times
    return numeral

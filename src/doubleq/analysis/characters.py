"""Any character as ASCII LaTeX, which pdfTeX and Tectonic set alike."""

import unicodedata

_ACCENTS = {
    "GRAVE ACCENT": "`",
    "ACUTE ACCENT": "'",
    "CIRCUMFLEX ACCENT": "^",
    "TILDE": "~",
    "MACRON": "=",
    "BREVE": "u",
    "DOT ABOVE": ".",
    "DIAERESIS": '"',
    "RING ABOVE": "r",
    "DOUBLE ACUTE ACCENT": "H",
    "CARON": "v",
    "DOT BELOW": "d",
    "CEDILLA": "c",
    "OGONEK": "k",
}
_TEXT_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "`": "textasciigrave",
    "<": "textless",
    ">": "textgreater",
    '"': "textquotedbl",
    "\N{EN DASH}": "textendash",
    "\N{EM DASH}": "textemdash",
    "\N{LEFT SINGLE QUOTATION MARK}": "textquoteleft",
    "\N{RIGHT SINGLE QUOTATION MARK}": "textquoteright",
    "“": "textquotedblleft",
    "”": "textquotedblright",
    "«": "guillemotleft",
    "»": "guillemotright",
    "°": "textdegree",
    "§": "textsection",
    "€": "texteuro",
    "£": "textsterling",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
} | dict(zip("ßæÆœŒøØłŁđĐðÐþÞ", "ss ae AE oe OE o O l L dj DJ dh DH th TH".split(), strict=True))  # noqa: SIM905
_MATHS = {
    "±": r"\pm",
    "\N{MULTIPLICATION SIGN}": r"\times",
    "\N{MINUS SIGN}": "-",
    "·": r"\cdot",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∞": r"\infty",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "√": r"\surd",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
} | {
    letter: "\\" + (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1])
    for letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
}
_KNOWN = (
    {character: "\\" + character for character in "&%$#_{}"}
    # After a table's `\\`, these would be read as its options.
    | {character: "{" + character + "}" for character in "[]*"}
    | {character: rf"\{command}{{}}" for character, command in _TEXT_COMMANDS.items()}
    | {character: rf"\ensuremath{{{symbol}}}" for character, symbol in _MATHS.items()}
)
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def as_latex(character: str) -> str:
    """A character that the fonts lack is printed as its code point."""
    if character in _KNOWN:
        return _KNOWN[character]
    if character.isspace():
        return "~" if character == "\N{NO-BREAK SPACE}" else " "
    if character.isascii() and character.isprintable():
        return character
    base, *marks = list(unicodedata.normalize("NFD", character))
    accents = [_ACCENTS.get(unicodedata.name(mark, "").removeprefix("COMBINING ")) for mark in marks]
    if marks and all(accents) and base.isascii():
        for accent in accents:
            base = rf"\{accent}{{{base}}}"
        return base
    simpler = unicodedata.normalize("NFKC", character)
    if simpler != character:
        script = _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0], "")
        return script + "{" + "".join(map(as_latex, simpler)) + "}"
    return "{" + code_point(character) + r"}\allowbreak{}"

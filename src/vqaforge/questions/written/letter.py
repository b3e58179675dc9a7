"""Which option a reply in words chooses. Every claim that it makes is collected, and they must all be the same."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from vqaforge.models.chat.call import BadReply

_UNKNOWN = re.compile("unknown|unable to determine")
_NO_CHOICE = "?"  # a claim, beside the letters
_LONGEST_READ = 20_000  # characters, from a reply's end
_LONGEST_CLAIM = 1_000
_DECORATION = re.compile(r"[*_`$]|\\(?:text|textbf|mathrm|mathbf)\b|\\[()\[\]]")
_MARKED = re.compile(r"\\boxed ?\{((?:[^{}]|\{[^{}]{0,300}\}){1,300})\}|<(?:answer|\|beginofbox\|)>([^<]{1,300})")
_LETTER = r"""(?i:option |choice )?[(\[{"']{0,3}([A-Z])(?![\w’]|'\w)[)\]}"']{0,3}"""
_CUE = re.compile(
    r"""(?i)\b(?:answer(?: to (?:the|this|your) question)?|(?:correct|right|best) (?:option|choice))["']?"""
    r"(?: is| (?:would|must|should) be)? ?[:=-]?\s{0,3}|\bI (?:would )?(?:choose|pick|select) "
)
_DOUBT = re.compile(r"(?i)(?:\b(?:if|not|whether|unless|suppose)\b|n['’]t)[^.,;:\n]*\Z")
_GOES_ON = re.compile(
    r"\Z|[,;:!]|\.(?!\w)| ?[(–—]| - |}| (?:because|since|as|based|given|with|which|according|is correct)\b"
)
_HEDGE = re.compile(rf"(?: \([^()]*\))?(?:,? (?:or|and|&) |, ?| ?/ ?){_LETTER}(?! (?:is|are|was|were|does|do)\b)")
_PRAISED = re.compile(rf"(?m)(?:^|(?<=\. )){_LETTER} is (?:the )?(?:correct|right|answer)\b")
_LABEL = re.compile(r"(?m)(?:^|(?<=\s))(?:(?:Option |\()?([A-Z])[.):](?:\s|$))|^([A-Z])$")


def chosen_letter(text: str, options: Sequence[str], unable: re.Pattern[str] = _UNKNOWN) -> str | None:
    """The option's letter; None if the reply says the words for being `unable` to choose. Else raises `BadReply`."""
    reader = _Reader(options, unable)
    found = reader.exactly(text) or reader.claims(_cleaned(text.strip()[-_LONGEST_READ:]))
    if len(found) != 1 or not found <= {_NO_CHOICE, *reader.letters}:
        raise BadReply(f"reply with one letter: {', '.join(reader.letters[:-1])} or {reader.letters[-1]}")
    return None if found == {_NO_CHOICE} else found.pop()


def _cleaned(text: str) -> str:
    lines = (" ".join(line.split()) for line in _DECORATION.sub("", unicodedata.normalize("NFKC", text)).splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _spelling(text: str) -> str:
    return " ".join(text.split()).rstrip(".").casefold()


class _Reader:
    def __init__(self, options: Sequence[str], unable: re.Pattern[str]) -> None:
        self.letters, self._unable = ascii_uppercase[: len(options)], unable
        self._spelled = [_spelling(option) for option in options]
        self._plain = [_spelling(_cleaned(option)) for option in options]

    def exactly(self, text: str) -> set[str]:
        """If the text is a letter, an option's words, or both, and nothing more: the options that it names."""
        if len(text := text.strip()) > max(_LONGEST_CLAIM, *(len(one) + 20 for one in self._spelled)):
            return set()
        if (alone := re.fullmatch(rf"(?i){_LETTER}[.:]?", text)) and alone[1].upper() in self.letters:
            return {alone[1].upper()}
        if named := self._named(text):
            return named
        if (both := re.fullmatch(rf"{_LETTER} ?[.:)–—-]? ?(.+)", text)) and (named := self._named(both[2])):
            return {both[1]} if both[1] in named else {both[1], *named}
        if (both := re.fullmatch(r"(.+) \((?i:option )?([A-Z])\)\.?", text)) and (named := self._named(both[1])):
            return {both[2]} if both[2] in named else {both[2], *named}
        return {_NO_CHOICE} if self._unable.fullmatch(_spelling(text).strip('".!')) else set()

    def claims(self, text: str) -> set[str]:
        """What is marked as the answer; else what is stated, or stands alone at either end; else a leading letter."""
        if marked := [boxed or tagged for boxed, tagged in _MARKED.findall(text)]:
            return {claim for one in marked for claim in self.exactly(re.sub(r"[{}\\]", "", one)) or {"", _NO_CHOICE}}
        labels = [one for pair in _LABEL.findall(text) if (one := "".join(pair)) in self.letters]
        found = self.exactly(text) or {*self._stated(text), *_PRAISED.findall(text), *self._at_ends(text, labels)}
        return found or self._leading(text, labels)

    def _named(self, text: str) -> set[str]:
        spelling = _spelling(text)
        inner = spelling[1:-1] if spelling[:1] + spelling[-1:] in ("()", '""', "''") else spelling
        for words, among in ((spelling, self._spelled), (spelling, self._plain), (_spelling(inner), self._plain)):
            if named := {
                letter for letter, option in zip(self.letters, among, strict=True) if words and option == words
            }:
                return named
        return set()

    def _stated(self, text: str) -> Iterator[str]:
        for cue in _CUE.finditer(text):
            if _DOUBT.search(text[max(0, cue.start() - 60) : cue.start()]):
                continue
            rest = text[cue.end() : cue.end() + _LONGEST_CLAIM].partition("\n")[0]
            if found := self._opening(rest):
                yield from found
            elif letter := re.match(_LETTER, rest):
                if hedge := _HEDGE.match(rest, letter.end()):
                    yield from (letter[1], hedge[1])
                elif _GOES_ON.match(rest, letter.end()):
                    yield letter[1]

    def _opening(self, line: str) -> set[str]:
        """What the longest run of a line's first three sentences names, if any run is only an answer."""
        ends = [len(line), *reversed([stop.start() for stop in re.finditer(r"\. ", line)][:3])]
        return next(filter(None, (self.exactly(line[:end]) for end in ends)), set())

    def _at_ends(self, text: str, labels: list[str]) -> Iterator[str]:
        """Not the first or last line of a list that goes through the options."""
        lines = text.split("\n")
        for line, beside in ((lines[0], lines[1]), (lines[-1], lines[-2])) if len(lines) > 1 else ():
            found = self.exactly(line)
            apart = len(line) < 4 and not _LABEL.match(beside)
            again = line is lines[-1] and all(labels.count(one) > 1 for one in found)
            if apart or again or set(labels) <= found or found == {_NO_CHOICE}:
                yield from found

    def _leading(self, text: str, labels: list[str]) -> set[str]:
        if not (leading := re.match(r"(?:Option |\()?([A-Z])(?:[.):] | [-–—] )", text)) or set(labels) - {leading[1]}:
            return set()
        if found := self.exactly(". ".join(text.split(". ")[:2])):
            return found
        others = (option for letter, option in zip(self.letters, self._plain, strict=True) if letter != leading[1])
        words = _spelling(text)
        mentioned = any(re.search(rf"(?<![\w.,]){re.escape(option)}(?!\w|[.,]\d)", words) for option in others)
        return set() if mentioned or re.search(r"\b(?:wrong|incorrect)\b", words[:40]) else {leading[1]}

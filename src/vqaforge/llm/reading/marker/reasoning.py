"""Removing a model's reasoning and the special tokens of chat templates, and finding its tags and boxes."""

from __future__ import annotations

import re

_THOUGHT = (
    r"(?:[a-z]{1,10}[:_])??(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|analysis|scratch_?pad|monologue"
    r"|working_out|思考) ?"
)
_REASONING_MARK = re.compile(
    rf"(?P<opens>[<◁【\[][|｜]?(?!end)(?:(?:begin|start)_?(?:of_?)?)?{_THOUGHT}[|｜]?[>▷】\]]"
    r"|<\|channel>|<\|inner_prefix\|>|<unused94>|\Athinking\.\.\.\n|<details type=\"reasoning\"[^>]{0,100}>)"
    rf"|[<◁【\[][|｜]?(?:/|end_?(?:of_?)?){_THOUGHT}[|｜]?[>▷】\]]"
    r"|<channel\|>|<\|inner_suffix\|>|<unused95>|\.\.\.done thinking\.|</details>",
    re.IGNORECASE,
)
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[mK]|\x00")
_FENCED_THOUGHT = re.compile(r"\A```(?:think(?:ing)?|reasoning)\n.*?(?:```|\Z)", re.DOTALL)
# The harmony format of gpt-oss has channels in place of tags. A server that drops the special tokens leaves the names
# of the channels glued to the text, as in `analysisWe count.assistantfinalB`.
_FINAL_CHANNEL = re.compile(
    r"<\|channel\|> ?final(?:[^<]{0,20}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>)?|<\|(?:final|content)\|>"
    r"|assistant ?final(?: ?json(?=\{))?|\Afinal(?=[A-Z0-9{*(\\])"
    r"|\[BEGIN FINAL RESPONSE\]|(?m:^)Here(?: is|'s) my response:"
)
_OTHER_CHANNEL = re.compile(r"<\|channel\|> ?(?:analysis|commentary)|\A(?:assistant)?(?:analysis|commentary)(?=[A-Z])")
_END_TOKEN = re.compile(
    r"<[|｜](?!end_of_box|end_header)[\w▁]{0,20}(?:end|eo[stm]|return|stop|user|observation)[\w▁]{0,20}[|｜]>"
    r"|</s>|<(?:[a-z]+:)?eo[sta]>|<end_of_\w+>|<turn\|>|<extra_id_1>|\[/INST\]"
    r"|\[(?:EOS|EOT|END FINAL RESPONSE|\|endofturn\|)\]|\[e~\[",
    re.IGNORECASE,
)
_TURN_START = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id|start_of_role)\|>|<start_of_turn>|<\|turn>)(?:assistant|model)"
    r"(?:<\|(?:end_header_id|end_of_role)\|>)?"
)
_OTHER_TOKEN = re.compile(
    r"<[|｜](?!(?:begin|end)_of_box)[\w▁]{1,40}[|｜]>|\A\s*<s>|<(?:bos|pad)>|</?(?:response|output|solution)>",
    re.IGNORECASE,
)
ANSWER_TAG = re.compile(
    r"(?is)<(answer|final_answer|final|conclusion)>\s*(?!</)(\S(?:(?!<\1>).){0,2000}?)\s*(?:</\1>|\Z)"
)
BOX = re.compile(
    r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,300}\}){0,300}\}){1,300})\}"
    r"|<\|begin_of_box\|>([^<]{1,300})(?:<\|end_of_box\|>)?"
)


def without_reasoning(text: str) -> str:
    """Return what the model answers, without padding, or "" if it never got past its reasoning."""
    text = _TURN_START.sub("", _TERMINAL_CODES.sub("", text).strip().removeprefix("\ufeff")).strip()
    if final := None if is_json(text) else _FINAL_CHANNEL.search(text):
        text = text[final.end() :].strip()
    elif not is_json(text) and _OTHER_CHANNEL.search(text):
        return ""
    text = _outside_reasoning(_FENCED_THOUGHT.sub("", text)).strip()
    if is_json(text):  # its strings may quote any token
        whole, brace, rest = text.rpartition("}")
        return (whole + brace + _without_tokens(rest)).strip()
    return _without_tokens(text).strip()


def without_latex(text: str) -> str:
    """Return the words of a formula, without the commands that only set their type."""
    text = re.sub(r"\\(?:text|math)[a-z]{0,6}\b|\\(?:bf|rm|boldsymbol|displaystyle|left|right)\b|[{}]", "", text)
    return " ".join(re.sub(r"\\(?=[%$&#])", "", re.sub(r"\\[ ,;:!]|\\quad|~", " ", text)).split())


def is_json(text: str) -> bool:
    return re.match(r'\s*(?:```(?:json)?\s*)?\{\s*"', text) is not None


def _outside_reasoning(text: str) -> str:
    """Return the last passage that is not reasoning. The first opening tag is often in the prompt, not the reply."""
    said, start, opened = "", 0, ""
    for mark in _REASONING_MARK.finditer(text):
        passage, name = text[start : mark.start()], _tag_name(mark[0])
        if opened:
            if not mark["opens"] and name == opened:
                start, opened = mark.end(), ""
        elif is_json(passage) or (start and _END_TOKEN.search(passage)):
            break
        elif not mark["opens"]:
            said, start = ("", mark.end()) if name != "details" else (said, start)
        elif not mark[0].startswith(("[", "【")) or "think" in mark[0].lower() or f"/{mark[0][1:]}" in text:
            said, start, opened = passage.strip() or said, mark.end(), name  # `[Analysis]` alone is only a heading
    rest = text[start:]
    if opened:  # a model may forget the closing tag, and still end with its tagged answer
        tagged = [tag[0] for tag in ANSWER_TAG.finditer(rest) if not _without_tokens(rest[tag.end() :]).strip()]
        return tagged[0] if tagged and tagged[0].endswith(">") else said
    return rest if _without_tokens(rest).strip() else said


def _tag_name(mark: str) -> str:
    """Name a tag so that its opening and its closing form have the same name."""
    name = re.search("details|think|thought|reason|reflection|analysis", mark.lower())
    return name[0].replace("thought", "think") if name else "other"


def _without_tokens(text: str) -> str:
    """Drop the special tokens, and whatever a model goes on to write after the end of its turn."""
    return _OTHER_TOKEN.sub("", _END_TOKEN.split(text, maxsplit=1)[0])


def unwrapped(said: str) -> str:
    """Return what a reply without reasoning tags or boxes, or else all of it. Several different answers give ""."""
    tagged = {tag[2] for tag in ANSWER_TAG.finditer(said)} or {said}
    boxed = {without_latex(latex) or words.strip() for text in tagged for latex, words in BOX.findall(text)}
    answers = boxed or tagged
    return answers.pop() if len(answers) == 1 else ""

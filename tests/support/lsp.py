"""LSP's positions and edits as an editor has them: in UTF-16, on the whole text."""

import re


def span(line, character, end_line=None, end_character=None):
    start = {"line": line, "character": character}
    return {"start": start, "end": start if end_line is None else {"line": end_line, "character": end_character}}


def offset(text, position):
    starts = [0, *(end.end() for end in re.finditer("\r\n|\r|\n", text))]
    if position["line"] >= len(starts):
        return len(text)
    index, units = starts[position["line"]], position["character"]
    while units > 0 and index < len(text) and text[index] not in "\r\n":
        index, units = index + 1, units - (2 if text[index] > "\uffff" else 1)
    return index


def text_in(text, lsp_range):
    return text[offset(text, lsp_range["start"]) : offset(text, lsp_range["end"])]


def edited(text, edits):
    """The edits are all of one version of the text."""
    for edit in sorted(edits, key=lambda edit: -offset(text, edit["range"]["start"])):
        start, end = (offset(text, edit["range"][end]) for end in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text

"""URLs in running text, which no syntax delimits."""

BARE_URL = r"(?<![\w\[/.=-])(?:https?://|www\.)[^\s<>\[\]`\"|]++"
_SENTENCE_PUNCTUATION = "?!.,:;*_~'"


def bare_length(url: str) -> int:
    """Without the punctuation of the sentence around it, by the rules of GFM's autolinks."""
    end, unopened = len(url), url.count(")") - url.count("(")
    while url[end - 1] in _SENTENCE_PUNCTUATION or (url[end - 1] == ")" and unopened > 0):
        unopened -= url[end - 1] == ")"
        end -= 1
    return end

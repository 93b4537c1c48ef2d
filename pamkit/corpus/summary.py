"""What reading, pruning or encoding dropped."""

from dataclasses import dataclass


def counted(number: int, noun: str) -> str:
    """Return "1 word" or "1,200 words"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class Summary:
    """Counts of what a corpus holds and what it lost. `str` gives them in a few lines."""

    documents: int
    tokens: int
    words: int
    empty_documents: int
    stop_tokens: int = 0
    """Tokens that were stop words or too short."""
    rare_words: int = 0
    rare_tokens: int = 0
    min_documents: int = 1
    """A rare word is in fewer documents than this."""
    common_words: tuple[str, ...] = ()
    """The words above `max_share`."""
    surplus_words: int = 0
    """How many words were past `max_words`."""
    unknown_tokens: int = 0
    """After encoding: tokens outside the model's vocabulary, other than its stop words."""
    notes: tuple[str, ...] = ()
    """How the file was understood: the columns used, and any rows passed over."""

    @property
    def unknown_share(self) -> float:
        """The share of unknown tokens among those that are not stop words."""
        return self.unknown_tokens / max(1, self.tokens + self.unknown_tokens)

    def dropped(self) -> list[str]:
        """Return a phrase for each reason that something was dropped."""
        common = ", ".join(self.common_words[:5]) + (", ..." if self.common_words[5:] else "")
        reasons = [
            (self.stop_tokens, "token", "of stop words or short words"),
            (self.rare_words, "word", f"in fewer than {self.min_documents} documents"),
            (len(self.common_words), "word", f"in too many documents ({common})"),
            (self.surplus_words, "word", "past max_words"),
            (self.unknown_tokens, "token", f"unknown to the model ({self.unknown_share:.1%})"),
        ]
        return [f"{counted(number, noun)} {why}" for number, noun, why in reasons if number]

    def __str__(self) -> str:
        sizes = (self.documents, "document"), (self.tokens, "token"), (self.words, "distinct word")
        lines = [", ".join(counted(*size) for size in sizes), *self.notes]
        if dropped := self.dropped():
            lines.append(f"Dropped {'; '.join(dropped)}")
        if self.empty_documents:
            lines.append(f"{counted(self.empty_documents, 'empty document')} kept, with the prior")
        return "\n".join(lines)

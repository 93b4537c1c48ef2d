"""Documents as integer arrays: reading, tokenising, pruning, and encoding for a trained model."""

from pamkit.corpus.corpus import Corpus, as_corpus
from pamkit.corpus.encoder import Encoder, encode
from pamkit.corpus.preprocessing import Preprocessing
from pamkit.corpus.summary import Summary
from pamkit.corpus.tokens import MAX_DOCUMENT_TOKENS

__all__ = [
    "MAX_DOCUMENT_TOKENS",
    "Corpus",
    "Encoder",
    "Preprocessing",
    "Summary",
    "as_corpus",
    "encode",
]

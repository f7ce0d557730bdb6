"""A stand-in for an entailment model."""

import numpy as np


class Doubter:
    """It believes any claim but one with the word `doubted`, and keeps the claims that it was asked."""

    def __init__(self, monkeypatch, folder, doubted):
        self.doubted, self.claims = doubted, []
        folder.mkdir()
        (folder / "config.json").write_text(f"{folder} {doubted}")  # answers are cached by a teacher's files
        self.folder = folder
        monkeypatch.setattr("disrex.modeling.entailment.EntailmentModel", lambda *_: self)

    def margins(self, texts, claims):
        self.claims += claims
        return np.array([-6.0 if self.doubted in claim else 5.0 for claim in claims])

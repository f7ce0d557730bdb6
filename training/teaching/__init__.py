"""`--teach`: an entailment model tells which of a dataset's distant labels its text states."""

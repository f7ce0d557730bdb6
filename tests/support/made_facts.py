"""Facts as extraction gives them, made without a model."""

MARKUP = "</script><img src=x onerror=\"document.title='run'\">{{7*7}}&amp;]]><!--" + "long" * 20


def fact(head, relation, tail, score=0.9, before="", **others):
    """Its evidence is the fact in words, after `before`."""
    text = f"{before}{head} has the {relation} {tail}."
    spans = {"head": [len(before), len(before + head)], "tail": [len(text) - len(tail) - 1, len(text) - 1]}
    evidence = {"text": text, "language": "en", **spans, "source": "news.txt", "weight": 1.0}
    unknown = dict.fromkeys(("known", "head_id", "tail_id", "head_type", "tail_type"))
    return {
        "head": head,
        "relation": relation,
        "tail": tail,
        "score": score,
        **unknown,
        "evidence": [evidence],
    } | others

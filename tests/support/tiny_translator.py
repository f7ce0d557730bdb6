"""A miniature Marian model that translates two English words into French and German."""

import json

WORDS = ["tree", "bread", "arbre", "pain", "Baum", "Brot"]


def write_translator(folder):
    """Returns the model's own folder, inside this one."""
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    options = {"model_prefix": folder / "words", "model_type": "word", "vocab_size": 9, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(WORDS), **options)
    pieces = ["</s>", "<unk>", "<pad>", ">>fra<<", ">>deu<<", *(f"▁{word}" for word in WORDS)]
    (folder / "vocab.json").write_text(json.dumps({piece: number for number, piece in enumerate(pieces)}))
    tokenizer = MarianTokenizer(*(str(folder / name) for name in ("words.model", "words.model", "vocab.json")))
    sizes = {f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in {"layers": 1, "ffn_dim": 32}.items()}
    ids = {"pad_token_id": 2, "decoder_start_token_id": 2, "eos_token_id": 0}
    torch.manual_seed(0)
    model = MarianMTModel(MarianConfig(vocab_size=11, d_model=32, init_std=0.2, dropout=0, **sizes, **ids))
    sources = [f">>{code}<< {word}" for code in ("fra", "deu") for word in WORDS[:2]]
    batch = tokenizer(sources, text_target=WORDS[2:], return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 3e-3)
    for _ in range(80):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    for part in (model, tokenizer):
        part.save_pretrained(folder / "model")
    return folder / "model"

"""The local engine against transformers: the same model, sentences, cores and greedy decoding.

python -m benchmarks.local_engine [FILE]     # FILE has one English sentence on each line
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from html import escape
from pathlib import Path

from domain.sweep.engine import Segment, Target
from trueup.config import Environment
from trueup.providers.engines import ENGINES
from trueup.providers.engines.local.pairs import prefix_for

GERMAN = Target("en", "de")
TARGET = 2.0
WORKER_THREADS = 8
BATCH_SIZES = (16, 32, 64)  # the baseline is given its best
PRODUCTS = [
    "jacket",
    "canvas bag",
    "wool scarf",
    "desk lamp",
    "frying pan",
    "tent",
    "notebook",
    "leather belt",
]
PATTERNS = [
    "Classic {}",
    "A light {} for travel",
    "Clean the {} with a damp cloth.",
    "This {} is made by hand in Portugal.",
    "Do not leave the {} in direct sunlight.",
    "Every {} comes with a two-year guarantee.",
    "The {} is available in black, green and dark blue.",
    "Our best-selling {} is back, in three new colours.",
    "Order your {} before noon and we will ship it the same day.",
    "We tested this {} for a whole winter before we offered it for sale.",
    "If the {} is not right for you, send it back within 30 days for a full refund.",
    "Small marks on the {} are part of the natural material, and make each piece unique.",
    "The {} arrives in a recycled box, with a card that tells you who made it and where.",
    "Designed for daily use, the {} is strong enough to last for years and light enough to "
    "take with you wherever you go.",
    "We work with a small family business that has made this {} in the same way for three "
    "generations, using materials from the region.",
]


def seconds(work):
    """The quicker of two runs, so that neither side pays for warming up."""
    times = []
    for _ in range(2):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def with_trueup(engine, sentences):
    calls = engine.calls([Segment(escape(sentence, quote=False)) for sentence in sentences])
    with ThreadPoolExecutor(WORKER_THREADS) as pool:
        return list(pool.map(lambda call: engine.translate(call, GERMAN), calls))


def with_transformers(model, tokenizer, texts, batch_size):
    texts = sorted(texts, key=len)
    for start in range(0, len(texts), batch_size):
        batch = tokenizer(texts[start : start + batch_size], return_tensors="pt", padding=True)
        longest = 3 * batch.input_ids.shape[1] + 10
        tokens = model.generate(**batch, num_beams=1, do_sample=False, max_new_tokens=longest)
        tokenizer.batch_decode(tokens, skip_special_tokens=True)


def main():
    try:
        import transformers
    except ImportError:
        sys.exit(
            "The baseline is missing. In a spare environment: pip install . torch transformers"
        )
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if len(sys.argv) > 1:
        sentences = list(dict.fromkeys(Path(sys.argv[1]).read_text("utf-8").splitlines()))
    else:
        sentences = [pattern.format(product) for product in PRODUCTS for pattern in PATTERNS]

    engine = ENGINES["local"].connect(Environment.read())
    name = engine.model_for(GERMAN)
    ours = seconds(lambda: with_trueup(engine, sentences))

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    prefix = prefix_for(name, GERMAN)
    texts = [f"{prefix} {sentence}".strip() for sentence in sentences]
    theirs, batch_size = min(
        (seconds(lambda size=size: with_transformers(model, tokenizer, texts, size)), size)
        for size in BATCH_SIZES
    )

    count = len(sentences)
    print(f"{name}, {count} sentences, English to German")
    print(f"trueup, int8: {count / ours:.1f} sentences a second")
    print(
        f"transformers, float32, batches of {batch_size}: {count / theirs:.1f} sentences a second"
    )
    print(f"ratio: {theirs / ours:.2f}x (target: at least {TARGET:g}x)")


if __name__ == "__main__":
    main()

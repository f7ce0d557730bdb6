"""Training speed: the product's own loop beside both baselines, on the same bags, 2 sentences a bag at most."""

import dataclasses
import functools
from collections.abc import Callable, Sequence

from disrex.dataset_script import StoredDataset
from disrex.training import TrainSettings
from disrex.training.learner import Learner
from disrex.training.new_model import new_model
from disrex.training.record import new_record
from disrex.training.resources import start_accelerator
from disrex.training.step_loop import fit
from disrex.training.token_cache import tokenize_split

from .baselines import PAPER, PLAIN, Baseline, Recipe
from .harness import OURS, profile, race, race_arguments, scratch, seconds
from .workload import bag_sizes, make_dataset, read_relx


def compare_training(
    dataset: StoredDataset, settings: TrainSettings, rounds: int, recipes: Sequence[Recipe] = (PAPER, PLAIN)
) -> None:
    """Time all steps but the first. Under `settings.compile`, the product runs both with it and without."""
    accelerator, model = start_accelerator(settings), new_model(settings, dataset)
    baselines = [Baseline(model, recipe, accelerator.device) for recipe in recipes]
    examples = tokenize_split(model, dataset, "train")
    learner = Learner(accelerator, model, examples, dataclasses.replace(settings, compile=False))
    schedule, record = learner.schedule, new_record(settings, dataset)

    def run(baseline: Baseline, steps: range) -> None:
        for step in steps:
            baseline.step(schedule.examples(step), 2e-5 * schedule.rate_share(step))

    learner.step(0)  # the first step allocates the optimizer's state
    for baseline in baselines:
        run(baseline, range(1))
    timed = range(1, schedule.steps)
    systems: dict[str, Callable[[], object]] = {
        baseline.recipe.name: functools.partial(run, baseline, timed) for baseline in baselines
    }
    systems[OURS] = functools.partial(fit, learner, [], record, None, done=1)
    if settings.compile:
        compiled = Learner(accelerator, new_model(settings, dataset), examples, settings)
        systems[f"{OURS} --compile"] = run_compiled = functools.partial(fit, compiled, [], record, None, done=1)
        print(f"A first round with --compile, which is left out below, took {seconds(run_compiled):.0f} s")
    print(race(systems, len(timed) * schedule.batch_size, rounds))
    print(profile(functools.partial(learner.step, 1)))
    lengths = [length for step in timed for length in schedule.examples(step).tokens.lengths()]
    print(f"{sum(lengths) / len(lengths):.1f} tokens a sentence, {len(lengths) / len(timed):.1f} sentences a step")


def main() -> None:
    parser = race_arguments(__doc__)
    parser.add_argument("--preset", default="paper-att", choices=["paper-att", "paper-mnre"], help="the system")
    parser.add_argument("--batch-size", type=int, default=32, help="bags a step")
    parser.add_argument("--steps", type=int, default=3, help="steps a round; use 100 on a GPU")
    args = parser.parse_args()

    with scratch() as folder:
        dataset = make_dataset(read_relx(args.relx), bag_sizes(20_000), folder)
        settings = TrainSettings.from_preset(
            args.preset, output_dir=folder, encoder=args.encoder, batch_size=args.batch_size, max_steps=1 + args.steps
        )
        compare_training(dataset, settings, args.rounds)


if __name__ == "__main__":
    main()

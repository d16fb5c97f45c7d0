"""Measures how often verdicts agree with people's labels, beside word overlap and a model alone.

    python -m benchmarks.verdicts [--pairs FILE] [--skip-alone]

Whatever is fitted is scored on pairs that it was not fitted on. It also prints each model's
calibration on all the pairs, which is what citepanel/verification/model/catalogue.py holds.
"""

import argparse
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import statsmodels.api as sm

from benchmarks import labelled
from benchmarks.labelled import LABELS, VERDICTS, confusion, measures
from citepanel.verification.judging.cascade import ModelQuestion, examine
from citepanel.verification.judging.model_stage import conclude, features_of, score_questions
from citepanel.verification.judging.sources import plain_blocks, source_from_blocks
from citepanel.verification.judging.statements import Statement
from citepanel.verification.model.catalogue import ENGLISH_MODEL, MODELS, Calibration, Features
from citepanel.verification.model.files import model_folder
from citepanel.verification.model.running import EntailmentModel
from citepanel.verification.text.words import content_words

FOLDS, REPEATS = 10, 5
NOT_CHOSEN = replace(
    ENGLISH_MODEL,
    repository="cross-encoder/nli-deberta-v3-base",
    revision="6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    weights_sha256="d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
    megabytes=740,
)


class Pairs:
    """The labelled pairs, each examined by the stages that need no model."""

    def __init__(self, path):
        self.rows = labelled.read_pairs(path)
        self.labels = np.array([LABELS.index(row["label"]) for row in self.rows])
        self.origins = np.array([row["origin"] for row in self.rows])
        self.examined = [
            examine(
                Statement(row["claim"]), [source_from_blocks("", plain_blocks(row["source_text"]))]
            )
            for row in self.rows
        ]
        self.asked = [
            index for index, result in enumerate(self.examined) if isinstance(result, ModelQuestion)
        ]

    def held_out(self, judge):
        """Cross-validates `judge`, and returns a row of verdicts for each repeat.

        `judge` is given a mask of the pairs that it may learn from.
        """
        random = np.random.default_rng(0)
        verdicts = np.zeros((REPEATS, len(self.rows)), int)
        for row in verdicts:
            order = np.lexsort((random.random(len(row)), self.labels, self.origins))
            folds = np.argsort(order) % FOLDS
            for fold in range(FOLDS):
                row[folds == fold] = judge(folds != fold)[folds == fold]
        return verdicts

    def calibration(self, scores, known):
        """Fits a calibration to the known pairs.

        Each origin weighs the same, and within it the supported claims as much as the rest.
        """
        training = [index for index in self.asked if known[index]]
        table = np.array(
            [[*features_of(self.examined[index], scores[index]), 1] for index in training]
        )
        labels, origins = self.labels[training], self.origins[training]
        kinds = np.unique(np.char.add(origins, (labels == 0).astype(str)), return_inverse=True)[1]
        shares = 1 / np.bincount(kinds)[kinds]
        fit = sm.GLM(labels == 0, table, sm.families.Binomial(), var_weights=shares).fit().params
        # The threshold for `major` lies halfway between the one that gives it to 5% of supported
        # claims and the one that gives it to only half of unsupported claims.
        support, whole_pages = table @ fit, origins == "wice"
        highest = np.quantile(support[whole_pages & (labels == 0)], 0.05)
        lowest = np.median(support[whole_pages & (labels == 2)])
        *weights, offset, major = (round(float(n), 2) for n in (*fit, (highest + lowest) / 2))
        return Calibration(Features(*weights), offset, major)

    def by_cascade(self, scores, calibration):
        judgements = (
            conclude(result, scores[index], calibration) if index in scores else result
            for index, result in enumerate(self.examined)
        )
        return np.array([VERDICTS.index(judgement.severity) for judgement in judgements])

    def by_thresholds(self, score, known):
        """Gives verdicts by two thresholds on a score.

        For each origin, they are the two with the best sum of balanced accuracy and macro-F1.
        """
        verdicts = np.zeros(len(score), int)
        for origin in set(self.origins):
            training = known & (self.origins == origin)
            cuts = np.quantile(score[training], np.linspace(0.05, 0.95, 19))
            tried = (2 - np.digitize(score, thresholds) for thresholds in combinations(cuts, 2))

            def objective(verdicts, training=training):
                return measures(confusion(self.labels[training], verdicts[training]))[:2].sum()

            verdicts = np.where(self.origins == origin, max(tried, key=objective), verdicts)
        return verdicts

    def report(self, name, verdicts):
        print(f"\n{name}")
        for origin in dict.fromkeys(self.origins):
            in_origin = self.origins == origin
            labels, given = self.labels[in_origin], np.atleast_2d(verdicts)[:, in_origin]
            figures = labelled.with_intervals(labels, given)
            names = ("balanced accuracy", "macro-F1", "major if not", "major if supported")
            print(f"  {origin}, {in_origin.sum()} pairs")
            for measure, (value, low, high) in zip(names, figures, strict=True):
                print(f"    {measure:19} {value:6.1%} ({low:.1%} to {high:.1%})")
            for label, counts in zip(LABELS, confusion(labels, given), strict=True):
                cells = (
                    f"{count:.1f} {verdict}"
                    for count, verdict in zip(counts, VERDICTS, strict=True)
                )
                print(f"    {label:10}", ", ".join(cells), flush=True)


def overlap(row):
    words = set(content_words(row["claim"]))
    return len(words & set(content_words(row["source_text"]))) / max(len(words), 1)


def best_entailment(entailer, row):
    passages = labelled.every_passage(row["source_text"])
    return max(
        scores.entailment for scores in entailer.each((text, row["claim"]) for text in passages)
    )


def measure(pairs, model, *, alone):
    entailer = EntailmentModel(model_folder(model, None, print))
    questions = [pairs.examined[index] for index in pairs.asked]
    scores = dict(zip(pairs.asked, score_questions(entailer, questions), strict=True))
    held_out = pairs.held_out(
        lambda known: pairs.by_cascade(scores, pairs.calibration(scores, known))
    )
    pairs.report(f"The cascade with {model.repository}, cross-validated", held_out)
    print(" ", pairs.calibration(scores, np.ones(len(pairs.rows), bool)))
    if model is ENGLISH_MODEL:
        shipped = pairs.by_cascade(scores, model.calibration)
        pairs.report("The same as it is shipped, on the pairs that it was fitted on", shipped)
    if alone:
        best = np.array([best_entailment(entailer, row) for row in pairs.rows])
        held_out = pairs.held_out(lambda known: pairs.by_thresholds(best, known))
        pairs.report("That model alone on every passage, cross-validated", held_out)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pairs", type=Path, default=labelled.PAIRS)
    parser.add_argument(
        "--skip-alone", action="store_true", help="Skip the model alone, which is slowest."
    )
    options = parser.parse_args()
    pairs = Pairs(options.pairs)
    shares = np.array([overlap(row) for row in pairs.rows])
    held_out = pairs.held_out(lambda known: pairs.by_thresholds(shares, known))
    pairs.report("Word overlap, cross-validated", held_out)
    for model in (*MODELS, NOT_CHOSEN):
        measure(pairs, model, alone=model is ENGLISH_MODEL and not options.skip_alone)


if __name__ == "__main__":
    main()

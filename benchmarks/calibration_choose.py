"""`choose` on points whose truth is known: false alarms, coverage and the winner's bias."""

import numpy as np
import scipy

from netspace.stats.design import Term
from netspace.stats.neighbours import Prediction
from netspace.stats.significance import LEVEL, p_values, unwatched

DISTANCES = 8


def trial(rng, subjects, scans, share, effect):
    """Each distance sees its own noise, and the same effect, so that all are equally good."""
    owner = np.repeat(np.arange(subjects), scans)
    group = (rng.permutation(subjects) < share * subjects).astype(int)[owner]
    prediction = Prediction(Term("group", group, ("a", "b")), owner)
    nearests = []
    for _ in range(DISTANCES):
        points = rng.normal(size=(subjects, 4))[owner] + 0.3 * rng.normal(size=(len(owner), 4))
        points[:, 0] += effect * group
        nearests.append(prediction.nearest(scipy.spatial.distance.cdist(points, points)))
    scores = np.array([prediction.scores(nearest) for nearest in nearests])
    accuracies = scores @ prediction.weights
    shuffled, inflation = prediction.shuffled(nearests, 99, rng, unwatched)
    _, adjusted = p_values(np.vstack([accuracies, shuffled]), np.full(DISTANCES, 1e-12))
    best, *others = np.argsort(-accuracies)
    return (
        accuracies.mean(),
        accuracies[best],
        min(accuracies[best], prediction.accuracy_of_picking(nearests, rng)),
        adjusted.min() <= LEVEL,
        all(prediction.leads(scores[best], scores[other], inflation) for other in others),
        *prediction.interval(scores[0], inflation),
    )


def main(trials=300):
    print(f"choose: {DISTANCES} equally good distances, {trials} trials a row")
    print("subjects scans share effect | true winner corrected | alarms false-lead coverage")
    rng = np.random.default_rng(2)
    for design in ((40, 1, 0.5), (60, 1, 0.2), (20, 3, 0.5)):
        for effect in (0, 2):
            runs = np.array([trial(rng, *design, effect) for _ in range(trials)])
            true, winner, corrected, alarms, leads, *_ = runs.mean(axis=0)
            covered = ((runs[:, -2] <= true) & (true <= runs[:, -1])).mean()
            print(
                f"{design} {effect} | {true:.3f} {winner:.3f} {corrected:.3f} | "
                f"{alarms:.3f} {leads:.3f} {covered:.3f}"
            )


if __name__ == "__main__":
    main()

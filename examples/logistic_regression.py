"""Fits a logistic regression, and scores held-out tumours without ever seeing their measurements.

The data is the Breast Cancer Wisconsin (Diagnostic) set of Wolberg, Street and Mangasarian, from the
UCI Machine Learning Repository, as scikit-learn ships it.
"""

import statistics
import sys
import time

import torch
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

import fhelium

HELD_OUT = 100
MOST_DEVIATIONS = 4


def main() -> None:
    torch.manual_seed(0)
    features, labels = map(torch.from_numpy, load_breast_cancer(return_X_y=True))
    order = torch.randperm(len(labels))
    features, labels = features[order], labels[order]
    # The measurements differ by orders of magnitude, so clients send them in standard deviations.
    features = (features - features[HELD_OUT:].mean(0)) / features[HELD_OUT:].std(0)
    features = features.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    fitted = LogisticRegression(C=0.1).fit(features[HELD_OUT:], labels[HELD_OUT:])
    weight, bias = torch.from_numpy(fitted.coef_[0]), torch.from_numpy(fitted.intercept_)

    def predict(patient: torch.Tensor) -> torch.Tensor:
        return torch.sigmoid(patient @ weight + bias)

    # The range bounds the sigmoid's operand, so its polynomial is right for every patient, however unusual.
    example = fhelium.Secret(features[HELD_OUT], range=(-MOST_DEVIATIONS, MOST_DEVIATIONS))
    compilation = fhelium.build(predict, example)
    client = fhelium.Client(compilation.signature)
    executable = compilation.link(keys=client.evaluation_keys())

    features, labels = features[:HELD_OUT], labels[:HELD_OUT]
    probabilities, seconds = [], []
    for patient in features:
        request = client.encrypt(patient)
        start = time.perf_counter()
        response = executable(request)  # All that a server does.
        seconds.append(time.perf_counter() - start)
        probabilities.append(torch.as_tensor(client.decrypt(response)))

    encrypted, clear = torch.cat(probabilities), torch.from_numpy(fitted.predict_proba(features)[:, 1])
    error, allowed = (encrypted - clear).abs().max().item(), compilation.report.allowed_errors[0]
    print(f"{compilation.report}\n")
    print(f"agreement         {(encrypted.round() == clear.round()).sum()} of {HELD_OUT} with scikit-learn")
    print(f"accuracy          {(encrypted.round() == labels).float().mean():.1%}")
    print(f"largest error     {error:.2g}, in probabilities")
    print(f"time per patient  {statistics.median(seconds) * 1e3:.1f} ms on {executable.threads} thread(s)")
    if error > allowed:
        sys.exit(f"the error is above the {allowed:.2g} that the tolerance allows")


if __name__ == "__main__":
    main()

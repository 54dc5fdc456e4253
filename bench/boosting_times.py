"""Prints the seconds that LightGBM and CatBoost take to fit a CSV file on one thread."""

import statistics
import sys
import time
from collections.abc import Callable

import catboost
import lightgbm
import pandas


def seconds(fit: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        fit()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


rows = pandas.read_csv(sys.argv[1], low_memory=False)
abnormal = (rows.pop("y") == "abnormal").astype(int)
rows.columns = [f"column{j}" for j in range(rows.shape[1])]
labelled = [name for name in rows if not pandas.api.types.is_numeric_dtype(rows[name])]
rows[labelled] = rows[labelled].astype(object).fillna("missing").astype(str).astype("category")

LIGHTGBM = {
    "objective": "binary",
    "learning_rate": 0.03,
    "num_leaves": 15,
    "lambda_l2": 5,
    "feature_fraction": 0.5,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "num_threads": 1,
    "verbose": -1,
}
CATBOOST = {
    "iterations": 500,
    "learning_rate": 0.03,
    "border_count": 64,
    "one_hot_max_size": 30,
    "max_ctr_complexity": 1,
    "cat_features": labelled,
    "thread_count": 1,
    "verbose": 0,
    "allow_writing_files": False,
}
print(
    seconds(lambda: lightgbm.train(LIGHTGBM, lightgbm.Dataset(rows, abnormal), 300), 3),
    seconds(lambda: catboost.CatBoostClassifier(**CATBOOST).fit(rows, abnormal), 1),
)

"""The studies that are made from features."""

from tasks.api.fit_report import fit_report
from tasks.studies.feature_study import study_of

FIT_REPORT = study_of(fit_report, "Is the network geometric, and does its map explain it?")

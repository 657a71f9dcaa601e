"""A method: what to measure on pages, and what to fit on the measurements."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwdemog import defaults
from hwdemog.arrays import Json
from hwdemog.data import Sample
from hwdemog.errors import HwdemogError
from hwdemog.extraction import Measurements, Options, Recipe, measure_pages
from hwdemog.extraction.joining import Joined
from hwdemog.learning.conditions import one_openmp_thread
from hwdemog.learning.encoding import Encoding, columns_of, fit_encodings, vectors_of
from hwdemog.learning.fitting import fit_predictor
from hwdemog.learning.predictor import Predictor
from hwdemog.learning.sampling import representative_pages
from hwdemog.learning.task import Examples
from hwdemog.plugins.feature_file import FeatureFile
from hwdemog.plugins.plugin import Plugin
from hwdemog.plugins.registry import PluginArg, PluginsArg, resolve, resolve_all

_MOST_VIEWED_PAGES = 300  # What a pen or a short note does to a page is much the same for all.


@dataclass(frozen=True)
class Method:
    """Each part is a plugin with all its parameters. The encoders are for local features."""

    preparation: Plugin
    features: tuple[Plugin, ...]
    encoders: tuple[Plugin, ...]
    classifier: Plugin
    views: tuple[Plugin, ...]
    reducers: tuple[Plugin, ...] = ()

    @classmethod
    def named(
        cls,
        feature: PluginsArg | None = None,
        classifier: PluginArg | None = None,
        prepare: PluginArg | None = None,
        encoder: PluginsArg | None = None,
        view: PluginsArg | None = None,
        reduce: PluginsArg | None = None,
    ) -> Method:
        """The recommended feature brings its classifier, and that its views."""
        features = resolve_all("feature", feature or defaults.FEATURE)
        if classifier is None:
            recommended = len(features) == 1 and features[0].name in defaults.FEATURE_FAMILY
            classifier = defaults.CLASSIFIER if recommended else defaults.PAPERS_CLASSIFIER
        learner = resolve("classifier", classifier)
        if learner.name == defaults.CLASSIFIER and not any(map(_is_file, features)):
            view = view or defaults.VIEWS
        return cls(
            resolve("preparation", prepare or defaults.PREPARATION),
            features,
            resolve_all("encoder", encoder or defaults.ENCODER),
            learner,
            resolve_all("view", view or ()),
            resolve_all("reducer", reduce or ()),
        )

    @property
    def plugins(self) -> list[Plugin]:
        fitted = [*self.encoders, *self.reducers, self.classifier]
        return [self.preparation, *self.features, *fitted, *self.views]

    @property
    def files(self) -> list[FeatureFile]:
        """Of the features that were computed elsewhere."""
        return [each.function for each in self.features if isinstance(each.function, FeatureFile)]

    def record(self) -> Json:
        """With every parameter, under the keywords of `named`."""
        return {
            "prepare": self.preparation.full_spec,
            "feature": _specs(self.features),
            "encoder": _specs(self.encoders),
            "classifier": self.classifier.full_spec,
            "view": _specs(self.views),
            "reduce": _specs(self.reducers),
        }

    def measure(
        self, samples: Sequence[Sample], training: Collection[Sample], options: Options
    ) -> Measurements:
        """The samples' pages, and the views of some that are `training` pages in any split."""
        if self.files and self.views:
            raise HwdemogError(f"{self.files[0].path} has no values for views. Leave them out.")
        pages = list({sample.name: sample for sample in samples}.values())
        files = [Joined(feature, pages) for feature in self.features if _is_file(feature)]
        measured = [feature for feature in self.features if not _is_file(feature)]
        rows = {sample.name: row for row, sample in enumerate(pages)}
        viewed = representative_pages(training, _MOST_VIEWED_PAGES) if self.views else []
        measurements = measure_pages(
            [sample.source for sample in pages],
            Recipe(self.preparation, measured, self.views),
            options,
            names=list(rows),
            viewed={rows[sample.name] for sample in viewed},
            dtype=np.float32,
        )
        for file in files:
            measurements = file.onto(measurements)
        if not measurements.readable:
            raise measurements.failures_error()
        return measurements.only(self.features)

    def fit(
        self,
        measurements: Measurements,
        classes: list[str],
        train: Sequence[Sample],
        validation: Sequence[Sample],
        seed: int,
    ) -> Predictor:
        """Fit the encoders and the classifier. Only these samples' rows are ever looked at."""
        with one_openmp_thread():
            encodings = fit_encodings(self.encoders, measurements, _rows(measurements, train), seed)
            predictor = fit_predictor(
                self.classifier,
                classes,
                examples_of(encodings, measurements, train, self.views),
                examples_of(encodings, measurements, validation, ()) if validation else None,
                columns_of(encodings, measurements),
                seed,
                self.reducers,
            )
        return replace(predictor, encodings=encodings)


def _specs(plugins: Sequence[Plugin]) -> list[str]:
    return [plugin.full_spec for plugin in plugins]


def _is_file(feature: Plugin) -> bool:
    return isinstance(feature.function, FeatureFile)


def _rows(measurements: Measurements, samples: Sequence[Sample]) -> list[int]:
    return [measurements.rows[sample.name] for sample in samples]


def examples_of(
    encodings: Sequence[Encoding],
    measurements: Measurements,
    samples: Sequence[Sample],
    views: Sequence[Plugin],
) -> Examples:
    """The samples' pages, and whichever of these views they have."""
    rows = _rows(measurements, samples)
    wanted = {view.spec for view in views}
    found = [
        (page, view)
        for page, row in enumerate(rows)
        for view in measurements.views.get(row, ())
        if view.view in wanted
    ]
    rows += [view.row for _, view in found]
    return Examples(
        samples,
        vectors_of(encodings, measurements, rows),
        viewed=[page for page, _ in found],
        views=[view.view for _, view in found],
        amounts=measurements.amounts(rows),
    )

"""The export stage: one SavedModel, from one trained model or an ensemble."""

from dataclasses import dataclass
from pathlib import Path

from pipelines.artifacts import Export, Facts, Model
from pipelines.runner import Component, Runner
from pipelines.tensorflow_start import start_tensorflow
from reorder_tf.settings import DecodeSettings


@dataclass(frozen=True)
class ExportModels(Component[Export]):
    stage, output = "export", Export

    models: tuple[Model, ...]
    settings: DecodeSettings

    def build(self, into: Path, runner: Runner) -> Facts:
        start_tensorflow()
        from reorder_tf.serving.export import export_model
        from reorder_tf.serving.trained import TrainedModel

        members = {
            f"{model.path} (member {number})": TrainedModel.load(model.path)
            for number, model in enumerate(self.models, 1)
        }
        export_model(members, into, **self.settings.model_dump())
        return {}

"""Trains with plain Keras on the pipeline's records, then exports and translates.

Usage: python examples/train_with_keras.py WORKDIR OUTPUT [EPOCHS [CONFIG.yaml]]

Without a config that names your text, it trains on the built-in example.
"""

import sys
from pathlib import Path

import keras

from pipelines import run_pipeline
from reorder_tf import Translator
from reorder_tf.models import build_model
from reorder_tf.preorder import Preorderer
from reorder_tf.serving.export import export_model
from reorder_tf.serving.trained import TrainedModel
from reorder_tf.text.codec import Codec
from reorder_tf.training import DevScores, GuidedAlignmentLoss, TranslationLoss, read_records


def main(workdir: Path, output: Path, epochs: int, config: str | None = None) -> None:
    run = run_pipeline({"workdir": workdir}, config=config, until="records")
    codec, preorderer = Codec.load(run.artifacts["records"][0]), Preorderer.load(run.artifacts["preorder"][0])
    sources, references = run.held_out("dev")

    sizes = run.summary["vocabulary"]
    model = build_model(sizes["source"], sizes["target"], variant="rl", embedding=64, encoder_units=48)
    model.compile(
        keras.optimizers.Adam(0.004),
        {"logits": TranslationLoss(), "attention": GuidedAlignmentLoss()},
        loss_weights={"logits": 1.0, "attention": 0.3},
        jit_compile=False,  # Batches vary in shape, and XLA would compile each one.
    )
    model.fit(
        read_records(run.tfrecords, batch_tokens=512),
        epochs=epochs,
        shuffle=False,  # The reader has shuffled them.
        callbacks=[
            DevScores(codec, preorderer, sources, references),
            keras.callbacks.EarlyStopping("chrf", mode="max", patience=3, restore_best_weights=True),
        ],
    )

    output.mkdir(parents=True)
    model.save(output / "model.keras")
    network = keras.saving.load_model(output / "model.keras")
    export_model({"mine": TrainedModel(codec, preorderer, network)}, output / "export")
    print(sources[0], *Translator.load(output / "export").translate(sources[:1]), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 10, *sys.argv[4:5])

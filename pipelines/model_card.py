"""The model card that goes out with each version."""

import json
from collections.abc import Mapping
from typing import Any

import reorder_tf
from reorder_tf.evaluation.scores import METRICS


def model_card(summary: Mapping[str, Any]) -> str:
    pairs, scores, config = summary["pairs"], summary["scores"], summary["config"]
    members = [
        f"`{model['model']['variant']}` ({model['parameters']:,} parameters, "
        f"seed {model['seed']}, {len(model['history'])} epochs)"
        for model in summary["models"]
    ]
    synthetic = " The corpus is synthetic: it comes from a small grammar, and the model knows nothing else."
    return "\n".join(
        [
            f"# Translation model {summary['name']}",
            f"\nMade by reorder-tf {reorder_tf.__version__} from {' and '.join(members)}.",
            "\n## Data\n",
            f"{pairs['read']:,} pairs were read, and {pairs['train']:,} trained on. "
            "Expect scores like these only on text like theirs."
            + (synthetic if summary["name"] == "example" else ""),
            "\n## Scores\n",
            f"| Split | Pairs | {' | '.join(METRICS.values())} |",
            "| --- " * (2 + len(METRICS)) + "|",
            *(
                f"| {split} | {pairs[split]:,} | {' | '.join(f'{found[name]:.1f}' for name in METRICS)} |"
                for split, found in scores.items()
            ),
            "\nsacreBLEU signatures:\n",
            *(f"- {label}: `{scores['dev']['signatures'][name]}`" for name, label in METRICS.items()),
            "\n## Settings\n",
            # Indented, so that no file name can be read as markup.
            *(f"    {line}" for line in json.dumps(config, indent=1, ensure_ascii=False).split("\n")),
            "",
        ]
    )

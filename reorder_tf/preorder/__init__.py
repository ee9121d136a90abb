"""Preordering: the paper's heuristic rules, word classes, a tagger, BTG parsing and order metrics."""

from reorder_tf.preorder.orders import heuristic_order, score_orders
from reorder_tf.preorder.preorderer import Preorderer
from reorder_tf.preorder.tagger import read_treebank
from reorder_tf.preorder.training import train_preorderer

__all__ = ["Preorderer", "heuristic_order", "read_treebank", "score_orders", "train_preorderer"]

"""Preordering: the paper's heuristic rules, word classes, a tagger, BTG parsing and order metrics."""

from reorder_tf.preorder.heuristic import heuristic_order
from reorder_tf.preorder.orders import score_orders
from reorder_tf.preorder.preorderer import Preorderer
from reorder_tf.preorder.training import train_preorderer
from reorder_tf.preorder.treebank import read_treebank

__all__ = ["Preorderer", "heuristic_order", "read_treebank", "score_orders", "train_preorderer"]

"""Moved to formats/field/kinds.py."""

from reorder_tf.formats.field.kinds import FieldFormat, field_format

TBX, dictionary_kind = FieldFormat.TBX, field_format

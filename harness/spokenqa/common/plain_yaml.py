"""YAML as data: no objects, no aliases, and no guessing at types."""

from typing import Any

import yaml


class PlainLoader(yaml.BaseLoader):
    """Every scalar stays text, so a system can be called No or 007. Aliases and repeated keys are refused."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not allowed")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.YAMLError(f"a key appears twice in the block at line {node.start_mark.line + 1}")
        return mapping

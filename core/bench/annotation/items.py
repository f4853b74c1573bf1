"""An item is the thing that gets a label: an instance, or one patch for an instance.

An instance's item is its id, such as `acme__calc-1`. A patch's item adds the patch's id: `acme__calc-1#p3f2a9c0d1b7e`.
"""


def patch_item(instance_id: str, candidate_id: str) -> str:
    return f"{instance_id}#{candidate_id}"


def instance_id_of(item: str) -> str:
    return item.partition("#")[0]


def candidate_id_of(item: str) -> str:
    """Returns the id of the item's patch, or an empty string if the item is an instance."""
    return item.partition("#")[2]

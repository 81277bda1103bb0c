"""Cityscapes numbers its classes twice: 34 ids in its labelIds files, and 19 that are scored."""

CLASSES = {
    7: "road", 8: "sidewalk", 11: "building", 12: "wall", 13: "fence", 17: "pole", 19: "traffic light",
    20: "traffic sign", 21: "vegetation", 22: "terrain", 23: "sky", 24: "person", 25: "rider", 26: "car",
    27: "truck", 28: "bus", 31: "train", 32: "motorcycle", 33: "bicycle",
}  # fmt: skip
"""By id, in the order of the training ids."""
TRAINING_IDS = {id: at for at, id in enumerate(CLASSES)}
LAST_ID = 33

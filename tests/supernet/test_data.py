import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import IterableDataset, TensorDataset

from lamcts.nas.supernet import load_data
from lamcts.nas.supernet.data.images import Inputs


def pixels(part):
    return {image.numpy().tobytes() for image, _ in Inputs(part)}


def write_pictures(folder, images, labels):
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / ("across", "down")[label]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / ("across", "down")[label] / f"{number}.PNG")


def test_parts_are_disjoint_and_balanced(data):
    parts = data.train, data.validation, data.test
    assert [len(part) for part in parts] == [36, 12, 12]
    assert len(set.union(*map(pixels, parts))) == 60
    assert [sum(label for _, label in part) for part in parts] == [18, 6, 6]
    assert pixels(data.merged().train) == pixels(data.train) | pixels(data.validation)


def test_statistics_are_those_of_the_training_images(data):
    images = torch.stack([image for image, _ in Inputs(data.train)])
    assert data.mean.item() == pytest.approx(images.mean().item(), rel=1e-5)
    assert data.deviation.item() == pytest.approx(images.std(correction=0).item(), rel=1e-5)


def test_every_form_gives_the_same_data(stripes, data, tmp_path):
    images, labels = stripes

    class Stream(IterableDataset):
        def __iter__(self):
            return zip(map(Image.fromarray, images), labels, strict=True)

    np.savez(tmp_path / "plain.npz", images=images, labels=labels)
    np.savez_compressed(tmp_path / "other.npz", X=images[..., None], Y=labels[:, None] * 1.0)
    tensors = TensorDataset(torch.tensor(images[:, None]) / 255, torch.tensor(labels))
    for source in (tmp_path / "plain.npz", str(tmp_path / "other.npz"), tensors, Stream()):
        assert load_data(source).digest == data.digest
    assert load_data((images[:, ::-1], labels)).digest != data.digest
    assert load_data(stripes, seed=1).digest != data.digest


def test_a_given_test_set_is_kept(stripes, tmp_path):
    x, y = stripes
    np.savez(tmp_path / "keras.npz", x_train=x[:50], y_train=y[:50], x_test=x[50:], y_test=y[50:])
    write_pictures(tmp_path / "pictures/Train", x[:50], y[:50])
    write_pictures(tmp_path / "pictures/Test", x[50:], y[50:])
    for data in (
        load_data(tmp_path / "keras.npz"),
        load_data((x[:50], y[:50]), test=(x[50:], y[50:])),
        load_data(tmp_path / "pictures", image_size=6),
    ):
        assert (len(data.train), len(data.validation)) == (40, 10)
        assert {(image[0].numpy().tobytes(), label) for image, label in data.test} == {
            (image.tobytes(), label) for image, label in zip(x[50:], y[50:], strict=True)
        }


def test_a_folder_may_hold_litter_and_any_size(stripes, tmp_path):
    write_pictures(tmp_path, stripes[0][:11], stripes[1][:11])
    Image.new("RGBA", (30, 9)).save(tmp_path / "down/wide.png")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    for name in ("down/._1.png", "down/Thumbs.db", "notes.txt"):
        (tmp_path / name).write_text("litter")
    data = load_data(tmp_path, image_size=8)
    assert data.classes == ("across", "down")
    assert len(data.train) + len(data.validation) + len(data.test) == 12
    assert data.train[0][0].shape == (3, 8, 8)
    (tmp_path / "down/torn.jpg").write_text("litter")
    with pytest.raises(ValueError, match=r"torn\.jpg cannot be read"):
        load_data(tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x, y: {"a": x, "b": y}, "holds a, b"),
        (lambda x, y: {"x": x, "images": x, "y": y}, "keep one"),
        (lambda x, y: {"x": x.reshape(60, 36), "y": y}, r"shape \(60, 36\)"),
        (lambda x, y: {"x": x, "y": y[1:]}, "60 images have labels"),
        (lambda x, y: {"x": x, "y": y / 2}, "label 1 is 0.5"),
        (lambda x, y: {"x": x, "y": y * 0}, "two or more classes"),
        (lambda x, y: {"x": x * np.nan, "y": y}, "NaN"),
        (lambda x, y: {"x": x[:4], "y": y[:4]}, "too few"),
        (lambda x, y: {"x": x, "y": y.astype(object)}, "Object arrays"),
        (lambda x, y: {"x": x, "y": y, "x_test": x, "y_test": y + 1}, "class 2"),
        (lambda x, y: {"x": x, "y": y, "x_test": x[:, 1:], "y_test": y}, "one size"),
        (lambda x, y: {"x": x, "y": y, "x_test": x * 1.0, "y_test": y}, "same type and scale"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(stripes, tmp_path, change, cause):
    np.savez(tmp_path / "bad.npz", **change(*stripes))
    with pytest.raises(ValueError, match=cause):
        load_data(tmp_path / "bad.npz")

import numpy as np
from case import Case, Redraw, covers

from .elementwise import along


def softmax(x, axis):
    e = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return e / e.sum(axis, keepdims=True)


@covers("nn.softmax", "nn.log_softmax")
def softmaxes(d, name):
    def reference(x, axis):
        return np.log(softmax(x, axis)) if "log" in name else softmax(x, axis)

    middle = d.one_of(0, 0, -150, 150)
    x = d.tensor(d.shape(1), d.dtype(), middle - 3, middle + 3)
    return Case(reference, x, axis=d.axis(x.ndim))


def over(parameter, axes, rank):
    """A parameter whose axes stand for `axes` of the data, in that order."""
    padded = parameter.reshape(parameter.shape + (1,) * (rank - len(axes)))
    return np.moveaxis(padded, range(len(axes)), axes)


def standardized(x, axes, epsilon):
    axes = tuple(axes)
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + epsilon)


def affine(x, gamma, beta, axes, center, scale):
    x = x * over(gamma, axes, x.ndim) if scale else x
    return x + over(beta, axes, x.ndim) if center else x


def draw_norm(d, least_rank):
    """A large epsilon keeps a small variance from magnifying rounding errors."""
    x = d.tensor(d.shape(least_rank, 4, may_be_empty=False), d.dtype())
    return x, {"epsilon": d.one_of(0.1, 0.3), "center": d.chance(0.7), "scale": d.chance(0.7)}


def parameters(d, x, axes, count):
    return [d.tensor(tuple(x.shape[axis] for axis in axes), x.dtype.name) for _ in range(count)]


@covers("nn.layer_norm")
def layer_norm(d, _):
    def reference(x, gamma, beta, axes, epsilon, **flags):
        return affine(standardized(x, axes, epsilon), gamma, beta, axes, **flags)

    x, attrs = draw_norm(d, 1)
    axes = d.axes(x.ndim)
    case = Case(reference, x, *parameters(d, x, axes, 2), axes=axes, **attrs)
    return case.where(passes=d.one_of("", "DecomposeOpsForTraining()"))


@covers("nn.rms_norm")
def rms_norm(d, _):
    def reference(x, weight, axes, epsilon):
        squares = (x * x).mean(tuple(axes), keepdims=True)
        return x / np.sqrt(squares + epsilon) * over(weight, axes, x.ndim)

    x, attrs = draw_norm(d, 1)
    axes = d.axes(x.ndim)
    return Case(reference, x, *parameters(d, x, axes, 1), axes=axes, epsilon=attrs["epsilon"])


@covers("nn.instance_norm", "nn.group_norm")
def channel_norm(d, name):
    def reference(x, gamma, beta, channel_axis, axes, epsilon, num_groups=None, **flags):
        groups = np.split(x, num_groups or x.shape[channel_axis], channel_axis)
        normal = [standardized(group, [channel_axis, *axes], epsilon) for group in groups]
        return affine(np.concatenate(normal, channel_axis), gamma, beta, [channel_axis], **flags)

    x, attrs = draw_norm(d, 2)
    channel, *axes = d.axes(x.ndim, 2)
    if name == "nn.group_norm":
        channels = x.shape[channel]
        attrs["num_groups"] = d.one_of(*(n for n in range(1, 6) if channels % n == 0))
    operands = parameters(d, x, [channel], 2)
    return Case(reference, x, *operands, channel_axis=channel, axes=axes, **attrs)


@covers("nn.batch_norm")
def batch_norm(d, _):
    """The passes that decompose it choose the statistics, whatever `training` says."""

    def reference(x, gamma, beta, mean, variance, axis, epsilon, momentum, training, **flags):
        moving = [mean, variance]
        if "Training" in passes or (training and not passes):
            others = tuple(each for each in range(x.ndim) if each != axis % x.ndim)
            mean, variance = x.mean(others), x.var(others)
            pairs = zip(moving, (mean, variance), strict=True)
            moving = [(1 - momentum) * old + momentum * new for old, new in pairs]
        normal = (x - along(mean, axis, x.ndim)) / np.sqrt(along(variance, axis, x.ndim) + epsilon)
        return [affine(normal, gamma, beta, [axis], **flags), *moving]

    x, attrs = draw_norm(d, 2)
    axis = d.axis(x.ndim)
    *operands, variance = parameters(d, x, [axis], 4)
    passes = d.one_of("", "", "DecomposeOpsForTraining()", "DecomposeOpsForInference()")
    attrs.update(axis=axis, momentum=d.one_of(0.1, 0.7), training=d.chance())
    return Case(reference, x, *operands, abs(variance), **attrs).where(passes=passes)


@covers("nn.cross_entropy_with_logits")
def cross_entropy(d, _):
    def reference(predictions, labels):
        return -(predictions * labels).sum() / (len(labels) if labels.ndim > 1 else 1)

    shape, dtype = d.shape(1, may_be_empty=False), d.dtype()
    return Case(reference, d.tensor(shape, dtype, -1, 0), d.tensor(shape, dtype, 0, 1))


def nll_loss(predictions, targets, weights=None, *, reduction, ignore_index):
    by_class = np.moveaxis(predictions, min(1, predictions.ndim - 1), -1)
    classes = np.arange(by_class.shape[-1])
    shares = (targets[..., None] == classes) * (classes != ignore_index)
    shares = shares if weights is None else shares * weights
    losses = -(shares * by_class).sum(-1)
    if reduction == "mean" and not shares.any():
        raise Redraw
    return {"none": losses, "sum": losses.sum(), "mean": losses.sum() / shares.sum()}[reduction]


def draw_nll_loss(d):
    shape, dtype = d.shape(1, may_be_empty=False), d.dtype()
    axis = min(1, len(shape) - 1)
    targets = d.tensor(shape[:axis] + shape[axis + 1 :], "int64", 0, shape[axis] - 1)
    ignored = d.one_of(-100, -1, 0, 1, 255)
    targets = np.where(d.tensor(targets.shape, "float64", 0, 1) < 0.2, ignored, targets)
    operands = [d.tensor(shape, dtype, -3, 0), d.maybe_constant(targets)]
    operands += [d.tensor((shape[axis],), dtype, 0.5, 2)] if d.chance(0.6) else []
    return operands, {"reduction": d.one_of("none", "sum", "mean"), "ignore_index": ignored}


@covers("nn.nll_loss")
def nll(d, _):
    operands, attrs = draw_nll_loss(d)
    return Case(nll_loss, *operands, **attrs)


@covers("grad.nll_loss_backward")
def nll_backward(d, _):
    """The loss is linear in the predictions, so it has each slope at a tensor with a single 1."""

    def reference(gradient, predictions, *others, **attrs):
        units = np.eye(predictions.size).reshape(-1, *predictions.shape)
        slopes = [(gradient * nll_loss(unit, *others, **attrs)).sum() for unit in units]
        return np.reshape(slopes, predictions.shape)

    operands, attrs = draw_nll_loss(d)
    shape = Case(nll_loss, *operands, **attrs).expected()[0].shape
    return Case(reference, d.tensor(shape, operands[0].dtype.name), *operands, **attrs)

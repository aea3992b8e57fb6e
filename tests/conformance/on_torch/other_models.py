"""Tiny models from outside image classification, each with its inputs."""

import importlib
import importlib.util
import sys

import torch
from torch import nn

from conformance.oracle.torch_peer import tensor
from conformance.oracle.zoo import Model

# The package's __init__ loads a library that needs CUDA. Its models are plain Python.
sys.modules["torchaudio"] = importlib.util.module_from_spec(importlib.util.find_spec("torchaudio"))


def images(side=32):
    return tensor(2, 3, side, side)


def tokens(length=6):
    return torch.arange(2 * length).reshape(2, length) % 17 + 3


def vision(name, inputs, **options):
    def build():
        return importlib.import_module("torchvision.models").get_model(name, **options)

    return Model("torchvision", build, inputs)


def segmenter(name, **options):
    return vision(name, lambda: (images(),), weights_backbone=None, num_classes=3, **options)


def scenes():
    target = {
        "boxes": torch.tensor([[4.0, 4.0, 40.0, 48.0]]),
        "labels": torch.tensor([1]),
        "masks": (tensor(1, 64, 64) > 0).to(torch.uint8),
        "keypoints": torch.tensor([[[10.0, 12.0, 1.0]] * 17]),
    }
    return list(images(64).sigmoid()), [target, target]


def detector(name, **options):
    return vision(name, scenes, weights_backbone=None, num_classes=2, **options)


SMALL = {"min_size": 64, "max_size": 64}
FEW_BOXES = {**SMALL, "box_batch_size_per_image": 4}


def clips(frames=4, side=32):
    return lambda: (tensor(2, 3, frames, side, side),)


def tiny_mvit():
    mvit = importlib.import_module("torchvision.models.video.mvit")
    block = mvit.MSBlockConfig(1, 8, 8, [], [3, 3, 3], [], [1, 2, 2])
    options = {"residual_pool": True, "residual_with_cls_embed": False, "rel_pos_embed": True}
    return mvit.MViT((16, 16), 4, [block, block], proj_after_attn=True, **options)


def stemmed_vit():
    vit = importlib.import_module("torchvision.models.vision_transformer")
    stem = [vit.ConvStemConfig(8, 3, 2), vit.ConvStemConfig(8, 3, 2)]
    return vit.VisionTransformer(16, 4, 1, 2, 8, 16, conv_stem_configs=stem)


def audio(name, inputs, *arguments, **options):
    def build():
        maker = importlib.import_module("torchaudio.models")
        return getattr(maker, name)(*arguments, **options)

    return Model("torchaudio", build, inputs)


def lengths(length):
    return torch.tensor([length, length])


def utterances():
    return tensor(2, 12, 8), lengths(12)


WAV2VEC2 = (
    "group_norm",
    [(8, 4, 2)] * 2,
    False,
    16,
    0.1,
    4,
    2,
    2,
    2,
    0.1,
    32,
    0.1,
    0.1,
    False,
    0.0,
)
RNNT = {
    "input_dim": 8,
    "encoding_dim": 8,
    "num_symbols": 24,
    "segment_length": 4,
    "right_context_length": 2,
    "time_reduction_input_dim": 4,
    "time_reduction_stride": 2,
    "transformer_num_heads": 2,
    "transformer_ffn_dim": 16,
    "transformer_num_layers": 1,
    "transformer_dropout": 0.1,
    "transformer_activation": "relu",
    "transformer_left_context_length": 2,
    "transformer_max_memory_size": 0,
    "transformer_weight_init_scale_strategy": "depthwise",
    "transformer_tanh_on_mem": True,
    "symbol_embedding_dim": 8,
    "num_lstm_layers": 1,
    "lstm_layer_norm": True,
    "lstm_layer_norm_epsilon": 1e-3,
    "lstm_dropout": 0.1,
}


class ByKeyword(nn.Module):
    """Calls a model with named inputs, and keeps the tensors among its outputs."""

    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, inputs):
        return [output for output in self.model(**inputs).values() if torch.is_tensor(output)]


FILE_KINDS = ("configuration", "modeling")
TRANSFORMERS_FILES = [
    "activations.py",
    "backbone_utils.py",
    "configuration_utils.py",
    "modeling_layers.py",
    "modeling_utils.py",
    "pytorch_utils.py",
]


def transformer(family, name, inputs, **options):
    TRANSFORMERS_FILES.extend(f"models/{family}/{kind}_{family}.py" for kind in FILE_KINDS)

    def build():
        module = importlib.import_module(f"transformers.models.{family}.modeling_{family}")
        cls = getattr(module, name)
        return ByKeyword(cls(cls.config_class(**options)))

    return Model("transformers", build, lambda: (inputs(),))


def text():
    return {"input_ids": tokens()}


def translation():
    return {"input_ids": tokens(), "decoder_input_ids": tokens(4)}


def pixels(side=32):
    return lambda: {"pixel_values": images(side)}


def speech():
    return {"input_features": tensor(2, 8, 12), "decoder_input_ids": tokens(4)}


ENCODER = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
RELU = {**ENCODER, "intermediate_size": 24, "hidden_act": "relu"}
WORDS = {"vocab_size": 32, "pad_token_id": 0}
PATCHES = {"image_size": 32, "patch_size": 8}
SEQ2SEQ = {
    **WORDS,
    "d_model": 16,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 24,
    "decoder_ffn_dim": 24,
    "activation_function": "relu",
}
STAGES = {"hidden_sizes": [8, 8, 16, 16], "depths": [1, 1, 1, 1]}

MODELS = {
    "fcn": segmenter("fcn_resnet50", aux_loss=True),
    "deeplabv3": segmenter("deeplabv3_mobilenet_v3_large", aux_loss=True),
    "lraspp": segmenter("lraspp_mobilenet_v3_large"),
    "faster_rcnn": detector("fasterrcnn_mobilenet_v3_large_320_fpn", **FEW_BOXES),
    "mask_rcnn": detector("maskrcnn_resnet50_fpn_v2", **FEW_BOXES),
    "keypoint_rcnn": detector("keypointrcnn_resnet50_fpn", **FEW_BOXES),
    "retinanet": detector("retinanet_resnet50_fpn_v2", **SMALL),
    "fcos": detector("fcos_resnet50_fpn", **SMALL),
    "ssd": detector("ssd300_vgg16"),
    "ssdlite": detector("ssdlite320_mobilenet_v3_large"),
    "r2plus1d": vision("r2plus1d_18", clips(2, 16)),
    "s3d": vision("s3d", lambda: (tensor(1, 3, 16, 224, 224),)),
    "swin3d": vision("swin3d_t", clips()),
    "mvit": Model("torchvision", tiny_mvit, clips(4, 16)),
    "raft": vision("raft_small", lambda: (images(128), images(128).flip(3), 1)),
    "stemmed_vit": Model("torchvision", stemmed_vit, lambda: (images(16),)),
    "conformer": audio("Conformer", utterances, 8, 2, 16, 2, 3, dropout=0.1),
    "conv_tasnet": audio("ConvTasNet", lambda: (tensor(2, 1, 64),), 2, 4, 8, 3, 8, 8, 2, 1, "relu"),
    "emformer": audio("Emformer", utterances, 8, 2, 16, 2, 4, dropout=0.1),
    "rnnt": audio("emformer_rnnt_model", lambda: (*utterances(), tokens(), lengths(6)), **RNNT),
    "hdemucs": audio(
        "HDemucs", lambda: (tensor(1, 2, 2048),), ["a"], channels=16, nfft=256, depth=3
    ),
    "wav2letter": audio("Wav2Letter", lambda: (tensor(2, 1, 20),), 4, "mfcc"),
    "wav2vec2": audio("wav2vec2_model", lambda: (tensor(2, 64),), *WAV2VEC2, 4),
    "wavernn": audio(
        "WaveRNN", lambda: (tensor(2, 1, 16), tensor(2, 1, 8, 8)), [2, 2], 4, 4, 1, 8, 8, 5, 8, 8, 8
    ),
    "squim": audio("squim_objective_model", lambda: (tensor(2, 256),), 8, 8, 8, 1, 2, 8, "LSTM", 6),
    "bert": transformer("bert", "BertForMaskedLM", text, **RELU, **WORDS),
    "albert": transformer("albert", "AlbertModel", text, **RELU, **WORDS),
    "distilbert": transformer(
        "distilbert", "DistilBertForMaskedLM", text, dim=24, activation="relu", **WORDS
    ),
    "deberta_v2": transformer("deberta_v2", "DebertaV2Model", text, **RELU, **WORDS),
    "gpt2": transformer(
        "gpt2", "GPT2LMHeadModel", text, **ENCODER, **WORDS, activation_function="relu"
    ),
    "opt": transformer("opt", "OPTModel", text, **ENCODER, **WORDS, ffn_dim=24),
    "llama": transformer("llama", "LlamaForCausalLM", text, **RELU, **WORDS),
    "mixtral": transformer("mixtral", "MixtralModel", text, **RELU, **WORDS, num_key_value_heads=2),
    "t5": transformer("t5", "T5Model", translation, **ENCODER, **WORDS, d_ff=24, d_kv=8),
    "bart": transformer("bart", "BartModel", translation, **SEQ2SEQ),
    "whisper": transformer(
        "whisper", "WhisperModel", speech, **SEQ2SEQ, num_mel_bins=8, max_source_positions=6
    ),
    "hubert": transformer(
        "hubert",
        "HubertModel",
        lambda: {"input_values": tensor(2, 800)},
        **RELU,
        conv_dim=[8] * 7,
        mask_time_prob=0.0,
        layerdrop=0.0,
    ),
    "vit": transformer("vit", "ViTModel", pixels(), **RELU, **PATCHES),
    "swin": transformer(
        "swin",
        "SwinModel",
        pixels(),
        embed_dim=8,
        depths=[2, 1],
        num_heads=[1, 2],
        window_size=4,
        hidden_act="relu",
    ),
    "hf_resnet": transformer("resnet", "ResNetModel", pixels(), **STAGES),
    "segformer": transformer(
        "segformer",
        "SegformerForSemanticSegmentation",
        pixels(),
        **STAGES,
        num_attention_heads=[1, 1, 2, 2],
        decoder_hidden_size=8,
    ),
    "mobilevit": transformer("mobilevit", "MobileViTModel", pixels(64), hidden_act="relu"),
    "dpt": transformer(
        "dpt",
        "DPTForSemanticSegmentation",
        pixels(),
        **{**RELU, "num_hidden_layers": 4},
        **PATCHES,
        backbone_out_indices=[0, 1, 2, 3],
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=8,
    ),
    "yolos": transformer(
        "yolos", "YolosForObjectDetection", pixels(), **RELU, image_size=[32, 32], patch_size=8
    ),
}

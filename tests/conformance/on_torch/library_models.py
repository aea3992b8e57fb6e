"""Small models of the libraries that build their layers through factories and registries."""

from conformance.on_torch.other_models import (
    ENCODER,
    RELU,
    SEQ2SEQ,
    STAGES,
    WORDS,
    ByKeyword,
    images,
    pixels,
    text,
    tokens,
    translation,
)
from conformance.oracle.imports import named
from conformance.oracle.packages import Library
from conformance.oracle.torch_peer import tensor
from conformance.oracle.zoo import Model

LIBRARIES = {
    "smp": Library(
        ("segmentation-models-pytorch==0.6.0", "timm==1.0.32"),
        [
            "segmentation_models_pytorch/**/*.py",
            "timm/*.py",
            "timm/layers/*.py",
            "timm/models/*.py",
        ],
    ),
    "monai": Library(
        ("monai==1.6.2", "einops==0.8.2"), ["monai/networks/**/*.py", "monai/utils/*.py"]
    ),
    "diffusers": Library(
        ("diffusers==0.43.0", "importlib-metadata==10.2.0", "zipp==4.1.2"),
        ["diffusers/models/**/*.py", "diffusers/configuration_utils.py"],
    ),
    "kornia": Library(("kornia==0.10.0", "kornia-rs==0.2.0"), ["kornia/**/*.py"]),
    "speechbrain": Library(
        ("speechbrain==1.1.2",),
        ["speechbrain/**/*.py"],
        ("speechbrain.core", "speechbrain.dataio.audio_io"),
    ),
    "transformers": Library(
        (),
        [
            f"transformers/{name}.py"
            for name in (
                "activations",
                "backbone_utils",
                "configuration_utils",
                "modeling_layers",
                "modeling_utils",
                "pytorch_utils",
            )
        ],
    ),
}


def smp(decoder, encoder, side=64, **options):
    def build():
        maker = named(f"segmentation_models_pytorch.{decoder}")
        return maker(encoder, encoder_weights=None, classes=2, **options)

    return Model("smp", build, lambda: (images(side),))


def monai(name, shape, *arguments, **options):
    def build():
        return named(f"monai.networks.nets.{name}")(*arguments, **options)

    return Model("monai", build, lambda: (tensor(*shape),))


def diffusers(name, inputs, **options):
    return Model("diffusers", lambda: ByKeyword(named(f"diffusers.{name}")(**options)), inputs)


def built(library, name, inputs, *arguments, **options):
    return Model(library, lambda: named(name)(*arguments, **options), inputs)


def frames():
    return (tensor(2, 24, 16),)


def transformer(family, name, inputs, backbone=None, **options):
    for each in (family, "resnet") if backbone else (family,):
        files = (f"models/{each}/{kind}_{each}.py" for kind in ("configuration", "modeling"))
        LIBRARIES["transformers"].patterns.extend(f"transformers/{file}" for file in files)

    def build():
        cls = named(f"transformers.models.{family}.modeling_{family}.{name}")
        if backbone:
            options["backbone_config"] = named("transformers.ResNetConfig")(**backbone)
        return ByKeyword(cls(cls.config_class(**options)))

    return Model("transformers", build, lambda: (inputs(),))


def latents(**more):
    return lambda: ({"sample": tensor(2, 4, 8, 8), **more},)


def waves():
    return {"input_values": tensor(2, 800)}


SLICES = (2, 1, 32, 32)
BLOCKS = {"block_out_channels": (8, 16), "norm_num_groups": 4, "layers_per_block": 1}
RESNET = {**STAGES, "embedding_size": 8, "out_indices": [1, 2, 3, 4]}
DETR = {**SEQ2SEQ, "d_model": 32, "num_queries": 4}
SPEECH = {**RELU, "conv_dim": [8] * 7, "mask_time_prob": 0.0, "layerdrop": 0.0}

MODELS = {
    "unet_resnet": smp("Unet", "tu-resnet18", decoder_attention_type="scse"),
    "unetpp_mobilenet": smp("UnetPlusPlus", "tu-mobilenetv3_small_050"),
    "fpn_regnet": smp("FPN", "tu-regnety_002", aux_params={"classes": 2, "dropout": 0.2}),
    "deeplab_efficientnet": smp("DeepLabV3Plus", "efficientnet-b0"),
    "pspnet_resnest": smp("PSPNet", "tu-resnest14d"),
    "linknet_densenet": smp("Linknet", "tu-densenet121"),
    "manet_sknet": smp("MAnet", "timm-skresnet18"),
    "pan_ghostnet": smp("PAN", "tu-ghostnet_050", 256, encoder_output_stride=32),
    "segformer_mit": smp("Segformer", "mit_b0"),
    "upernet_convnext": smp("UPerNet", "tu-convnext_atto"),
    "unet_mobileone": smp("Unet", "mobileone_s0"),
    "fpn_mobilevit": smp("FPN", "tu-mobilevit_xxs"),
    "monai_unet": monai("UNet", SLICES, 2, 1, 2, (4, 8, 8), (2, 2), 3, 3, 1, "relu", dropout=0.1),
    "basic_unet": monai("BasicUNet", SLICES, 2, features=(4,) * 6, act="relu", dropout=0.1),
    "attention_unet": monai("AttentionUnet", SLICES, 2, 1, 2, (4, 8, 8), (2, 2), dropout=0.1),
    "segresnet": monai("SegResNet", SLICES, 2, dropout_prob=0.1),
    "dynunet": monai("DynUNet", SLICES, 2, 1, 2, [3] * 3, [1, 2, 2], [2, 2], [8] * 3, 0.1),
    "vnet": monai("VNet", SLICES, 2, 1, 2, act="relu"),
    "unetr": monai("UNETR", SLICES, 1, 2, 32, 4, 16, 16, 2, dropout_rate=0.1, spatial_dims=2),
    "swin_unetr": monai("SwinUNETR", (2, 1, 64, 64), 1, 2, feature_size=12, spatial_dims=2),
    "highresnet": monai("HighResNet", SLICES, 2, dropout_prob=0.1),
    "flexible_unet": monai("FlexibleUNet", SLICES, 1, 2, "efficientnet-b0"),
    "conditional_unet": diffusers(
        "UNet2DConditionModel",
        latents(timestep=3, encoder_hidden_states=tensor(2, 3, 8)),
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        cross_attention_dim=8,
        attention_head_dim=2,
        act_fn="relu",
        **BLOCKS,
    ),
    "autoencoder_kl": diffusers(
        "AutoencoderKL",
        latents(),
        in_channels=4,
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        **BLOCKS,
    ),
    "autoencoder_tiny": diffusers("AutoencoderTiny", latents(), in_channels=4),
    "audio_unet": diffusers(
        "UNet1DModel",
        lambda: ({"sample": tensor(2, 2, 64), "timestep": 3},),
        extra_in_channels=64,
        use_timestep_embedding=False,
        block_out_channels=(32, 32, 64),
    ),
    "dit": diffusers(
        "DiTTransformer2DModel",
        lambda: (
            {
                "hidden_states": tensor(2, 4, 8, 8),
                "timestep": tokens(1)[:, 0],
                "class_labels": tokens(1)[:, 0],
            },
        ),
        num_attention_heads=2,
        attention_head_dim=8,
        num_layers=2,
        sample_size=8,
    ),
    "detr": transformer(
        "detr",
        "DetrForSegmentation",
        pixels(64),
        RESNET,
        **DETR | {"d_model": 128, "encoder_attention_heads": 8},
    ),
    "rt_detr": transformer(
        "rt_detr",
        "RTDetrModel",
        pixels(64),
        RESNET | {"out_indices": [2, 3, 4]},
        **DETR,
        encoder_hidden_dim=32,
        encoder_in_channels=[8, 16, 16],
        decoder_in_channels=[32] * 3,
    ),
    "upernet": transformer(
        "upernet",
        "UperNetForSemanticSegmentation",
        pixels(64),
        RESNET,
        hidden_size=8,
        auxiliary_in_channels=16,
    ),
    "mask2former": transformer(
        "mask2former",
        "Mask2FormerModel",
        pixels(64),
        RESNET,
        feature_size=32,
        mask_feature_size=32,
        hidden_dim=32,
        encoder_layers=1,
        decoder_layers=2,
        num_queries=4,
    ),
    "glpn": transformer(
        "glpn",
        "GLPNForDepthEstimation",
        pixels(64),
        **STAGES,
        num_attention_heads=[1, 1, 2, 2],
        decoder_hidden_size=8,
    ),
    "wav2vec2_conformer": transformer(
        "wav2vec2_conformer", "Wav2Vec2ConformerForCTC", waves, **SPEECH, **WORDS
    ),
    "spectrogram": transformer(
        "audio_spectrogram_transformer",
        "ASTModel",
        lambda: {"input_values": tensor(2, 32, 32)},
        **RELU,
        max_length=32,
        num_mel_bins=32,
    ),
    "mobilebert": transformer("mobilebert", "MobileBertModel", text, **WORDS, num_hidden_layers=1),
    "funnel": transformer(
        "funnel", "FunnelModel", text, **WORDS, block_sizes=[1, 1], d_model=16, hidden_act="relu"
    ),
    "switch": transformer(
        "switch_transformers",
        "SwitchTransformersModel",
        translation,
        **ENCODER,
        **WORDS,
        d_ff=24,
        num_decoder_layers=2,
        num_sparse_encoder_layers=1,
        num_sparse_decoder_layers=1,
    ),
    "hardnet": built(
        "kornia", "kornia.feature.HardNet", lambda: (tensor(*SLICES),), pretrained=False
    ),
    "keynet": built(
        "kornia", "kornia.feature.KeyNet", lambda: (tensor(*SLICES),), pretrained=False
    ),
    "efficient_vit": built(
        "kornia",
        "kornia.models.efficient_vit.backbone.efficientvit_backbone_b0",
        lambda: (images(64),),
        act_func="relu",
    ),
    "ecapa": built(
        "speechbrain",
        "speechbrain.lobes.models.ECAPA_TDNN.ECAPA_TDNN",
        frames,
        16,
        channels=[16, 16, 16, 16, 48],
        dropout=0.1,
    ),
    "conv_front_end": built(
        "speechbrain",
        "speechbrain.lobes.models.convolution.ConvolutionFrontEnd",
        frames,
        (2, 24, 16),
        num_layers_per_block=1,
        out_channels=[4, 4, 4],
    ),
    # Its default recurrent layer keeps masks from one run to the next, so no two runs agree.
    "crdnn": Model(
        "speechbrain",
        lambda: named("speechbrain.lobes.models.CRDNN.CRDNN")(
            input_size=16,
            cnn_channels=[4, 4],
            rnn_class=named("speechbrain.nnet.RNN.GRU"),
            rnn_neurons=8,
            dnn_neurons=8,
        ),
        frames,
    ),
}

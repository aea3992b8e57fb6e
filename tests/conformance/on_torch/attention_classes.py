"""The hand-written attention of timm and of 20 files of transformers. The lists are model-labelled.

A class is named by its module, without `timm.` or `transformers.models.X.`.
"""

from types import SimpleNamespace

import torch

from conformance.oracle.torch_peer import tensor

# All of transformers' files that a survey found to keep their weights inside an attention class,
# and then well-known ones, which return them.
TRANSFORMERS = [
    f"transformers/models/{family}/modeling_{family}.py"
    for family in [
        *("apertus1p5", "chameleon", "cvt", "evolla", "gemma3n", "janus", "levit", "mobilevit"),
        *("oneformer", "squeezebert", "wavtokenizer"),
        *("bart", "bert", "gpt2", "llama", "swin", "t5", "vit", "whisper"),
    ]
] + ["transformers/models/esm/modeling_esmfold.py"]

TOKENS = tensor(2, 16, 32)
IMAGE = tensor(2, 32, 4, 4)
GRID = tensor(2, 4, 4, 32)
BIAS = tensor(16, 16)
VISIBLE = torch.ones(16, 16).tril().bool()
DROP = {"attn_drop": 0.25}
HEADS = {"num_heads": 4, **DROP}
MASKS = [{}, {"attn_mask": BIAS}]
ALL_MASKS = [*MASKS, {"attn_mask": VISIBLE}, {"is_causal": True}]


def made(*arguments, inputs=(TOKENS,), calls=({},), also=None, **options):
    """`calls` has the keywords of each call, and `also` the options of a second instance."""
    variants = [options, options | also] if also else [options]
    return SimpleNamespace(arguments=arguments, variants=variants, inputs=inputs, calls=calls)


def on_image(*arguments, **options):
    return made(*arguments, inputs=(IMAGE,), **options)


VIT_CONFIG = SimpleNamespace(
    num_attention_heads=4, qkv_bias=True, attention_probs_dropout_prob=0.25
)
VOCOS_CONFIG = SimpleNamespace(
    decoder_hidden_size=32, decoder_attention_num_groups=4, norm_eps=1e-6
)
POSITIONS = {"feat_size": (4, 4), "num_heads": 4, "also": {"scale_pos_embed": True}}
CONVOLVED = {"att_stride": 1, "att_kernel": 3, "head_dim_mul": 1.0}

CONVERTED = {
    "layers.attention.Attention": made(32, **HEADS, calls=ALL_MASKS),
    "layers.attention.AttentionRope": made(32, **HEADS, calls=ALL_MASKS),
    "layers.attention2d.MultiQueryAttentionV2": on_image(32, **HEADS),
    "layers.attention2d.MultiQueryAttention2d": on_image(32, **HEADS, calls=MASKS),
    "layers.attention2d.Attention2d": on_image(32, **HEADS, calls=MASKS),
    "layers.attention_pool.AttentionPoolLatent": made(32, calls=[{}, {"attn_mask": BIAS[:1]}]),
    "layers.attention_pool.AttentionPoolPrr": made(32),
    "layers.attention_pool2d.RotAttentionPool2d": on_image(32, num_heads=2, ref_feat_size=4),
    "layers.attention_pool2d.AttentionPool2d": on_image(32, 4, num_heads=2),
    "layers.bottleneck_attn.BottleneckAttn": on_image(32, **POSITIONS),
    "layers.halo_attn.HaloAttn": on_image(32, block_size=2, halo_size=1, **POSITIONS),
    "layers.non_local_attn.NonLocalAttn": on_image(32),
    "layers.other_pool.SimPool2d": on_image(32, also={"gamma": 2.0}),
    "layers.other_pool.SimPool1d": made(32, also={"gamma": 2.0}),
    "models.beit.Attention": made(
        32, **HEADS, also={"window_size": (3, 5)}, calls=[{}, {"shared_rel_pos_bias": BIAS}]
    ),
    "models.cait.ClassAttn": made(32, **HEADS),
    "models.convit.MHSA": made(32, **HEADS),
    "models.cpubone.ConvAttention": on_image(32, **CONVOLVED),
    "models.crossvit.CrossAttention": made(32, **HEADS),
    "models.csatv2.SpatialTransformerBlock": made(inputs=(tensor(2, 1, 7, 7),)),
    "models.davit.ChannelAttentionV2": made(32),
    "models.davit.ChannelAttention": made(32),
    "models.davit.WindowAttention": made(32, (4, 4), 4),
    "models.efficientformer.Attention": made(32, resolution=4),
    "models.efficientformer_v2.Attention2dDownsample": on_image(32, resolution=4),
    "models.efficientvit_msra.CascadedGroupAttention": on_image(32, 8, 4, 1, resolution=4),
    "models.eva.EvaAttention": made(32, **HEADS, scale_norm=False, calls=ALL_MASKS),
    "models.fastvit.Attention": on_image(32, 8, **DROP),
    "models.gemma4_vit.Gemma4Attention": made(
        32, 4, 8, **DROP, inputs=(TOKENS, tensor(2, 16, 8), tensor(2, 16, 8)), calls=MASKS
    ),
    "models.hiera.MaskUnitAttention": made(32, 32, 4),
    "models.hieradet_sam2.MultiScaleAttention": made(32, 32, 4, inputs=(GRID,)),
    "models.iformer.SHMA": on_image(32),
    "models.levit.Attention": made(32, 8, resolution=4, also={"use_conv": True}),
    "models.levit.AttentionDownsample": made(32, 32, 8, resolution=4, also={"use_conv": True}),
    "models.lowformer.ConvAttention": on_image(32, **CONVOLVED),
    "models.metaformer.Attention": made(32, 8, **DROP),
    "models.nest.Attention": made(32, **HEADS, inputs=(GRID,)),
    "models.nextvit.EfficientAttention": made(32, head_dim=8, **DROP),
    "models.pvt_v2.Attention": made(32, **HEADS, inputs=(TOKENS, [4, 4])),
    "models.shvit.SHSA": on_image(32, 8, 16),
    "models.tiny_vit.Attention": made(32, 8, resolution=(4, 4)),
    "models.tinynext.Attention": on_image(32),
    "models.tnt.Attention": made(32, 32, 4),
    "models.twins.LocallyGroupedAttn": made(32, **HEADS, ws=2, inputs=(TOKENS, (4, 4))),
    "models.twins.GlobalSubSampleAttn": made(32, **HEADS, inputs=(TOKENS, (4, 4))),
    "models.visformer.Attention": on_image(32, **HEADS),
    "models.vision_transformer.ParallelScalingBlock": made(32, **HEADS, calls=ALL_MASKS),
    "models.vision_transformer_sam.Attention": made(
        32, **HEADS, inputs=(GRID,), also={"use_rel_pos": True, "input_size": (4, 4)}
    ),
    "models.volo.Attention": made(32, **HEADS, inputs=(GRID,)),
    "models.volo.ClassAttention": made(32, **HEADS),
    "modeling_apertus1p5.Apertus1p5VisionTokenizerAttnBlock": on_image(32),
    "modeling_chameleon.ChameleonVQVAEEncoderAttnBlock": on_image(32),
    "modeling_cvt.CvtSelfAttention": made(
        4, 32, 3, 1, 1, 1, 1, "dw_bn", True, 0.25, False, inputs=(TOKENS, 4, 4)
    ),
    "modeling_janus.JanusVQVAEAttnBlock": on_image(32),
    "modeling_levit.LevitAttention": made(32, 8, 4, 2, 4),
    "modeling_levit.LevitAttentionSubsample": made(32, 32, 8, 4, 2, 2, 4, 2),
    "modeling_mobilevit.MobileViTSelfAttention": made(VIT_CONFIG, 32),
    "modeling_oneformer.OneFormerTextMapperAttention": made(32, inputs=(TOKENS,) * 3),
    "modeling_wavtokenizer.WavTokenizerVocosAttention": made(VOCOS_CONFIG, inputs=(TOKENS.mT,)),
}

# The fused function could compute these, and the pack leaves them.
MISSED = {
    "models.edgenext.CrossCovarianceAttn": "the scale is a tensor",
    "models.xcit.XCA": "the scale is a tensor",
    "models.swin_transformer_v2.WindowAttention": "the scale is a tensor",
    "models.swin_transformer_v2_cr.WindowMultiHeadAttention": "the scale is a tensor",
    "models.swin_transformer.WindowAttention": "the scores are reshaped for the mask",
    "models.gcvit.WindowAttentionGlobal": "a layer adds the bias",
    "models.maxxvit.Attention2d": "a layer adds the bias",
    "models.maxxvit.AttentionCl": "a layer adds the bias",
    "models.vision_transformer_relpos.RelPosAttention": "a layer adds the bias",
    "models.mvitv2.MultiScaleAttention": "a function adds the bias in place",
    "models.mvitv2.MultiScaleAttentionPoolFirst": "a function adds the bias in place",
    "models.emo.iRMB": "the weights pass between methods",
    "modeling_esmfold.EsmFoldSelfAttention": "the mask is rebound in its branch",
}

# These of timm have a softmax and a product, and are not one such attention.
OTHERS = {
    "layers.diff_attention.DiffAttention",
    "layers.global_context.GlobalContext",
    "layers.lambda_layer.LambdaLayer",
    "models.cait.TalkingHeadAttn",
    "models.coat.FactorAttnConvRelPosEnc",
    "models.convit.GPSA",
    "models.efficientformer_v2.Attention2d",
    "models.efficientvim.HSMSSD",
    "models.vision_transformer.DiffParallelScalingBlock",
    "models.volo.OutlookAttention",
}

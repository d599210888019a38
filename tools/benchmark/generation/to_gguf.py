"""Writes a Llama of transformers as GGUF in Q4_0, with no tokenizer.

Usage: python -m generation.to_gguf FOLDER FILE
"""

import json
import sys
from pathlib import Path

import gguf
from safetensors.torch import load_file


def main(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    q4_0 = gguf.GGMLQuantizationType.Q4_0
    for name, tensor in load_file(folder / "model.safetensors").items():
        x = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbours, and not a head's two halves.
            x = x.reshape(-1, 2, size // 2, x.shape[1]).swapaxes(1, 2).reshape(x.shape)
        own = names.get_name(name, try_suffixes=[".weight"])
        if x.ndim == 2:
            writer.add_tensor(own, gguf.quantize(x, q4_0), raw_dtype=q4_0)
        else:
            writer.add_tensor(own, x)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

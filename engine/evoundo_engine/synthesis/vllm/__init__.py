"""A model behind a vLLM server, as a synthesizer."""

from evoundo_engine.synthesis.vllm.client import VllmSynthesizer as VllmSynthesizer

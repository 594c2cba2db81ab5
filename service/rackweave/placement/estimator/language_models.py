"""The shapes of the workload `llm`. A test holds them to those that the workload builds."""

from dataclasses import dataclass

from rackweave.domain.benchmarks.workloads import ModelSize

SEQUENCE_TOKENS = 2048
_VOCABULARY = 128_256


@dataclass(frozen=True)
class LanguageModel:
    layers: int
    width: int
    query_key_value_width: int
    feed_forward: int
    tied_embeddings: bool = True

    @property
    def layer_weights(self) -> int:
        return self.width * (self.query_key_value_width + self.width + 3 * self.feed_forward)

    @property
    def embedding_weights(self) -> int:
        return _VOCABULARY * self.width

    @property
    def parameters(self) -> int:
        embeddings = self.embedding_weights * (1 if self.tied_embeddings else 2)
        norms = (2 * self.layers + 1) * self.width
        return self.layers * self.layer_weights + embeddings + norms

    @property
    def flops_per_token(self) -> int:
        attention = self.layers * self.width * SEQUENCE_TOKENS
        return 6 * (self.layers * self.layer_weights + self.embedding_weights + attention)


LANGUAGE_MODELS = {
    ModelSize.BILLION_1: LanguageModel(16, 2048, 3072, 8192),
    ModelSize.BILLION_3: LanguageModel(28, 3072, 5120, 8192),
    ModelSize.BILLION_8: LanguageModel(32, 4096, 6144, 14_336, tied_embeddings=False),
}


def language_model(size: ModelSize | None) -> LanguageModel:
    return LANGUAGE_MODELS[size or ModelSize.BILLION_1]

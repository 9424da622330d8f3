"""From raw text to a full analysis: the segmenter, morphology, lemmas, and the pipeline of stages."""

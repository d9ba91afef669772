# The comparisons that verdict.md counts. Each entry names a chapter, patterns for its
# data sets and its metrics, and pairs of a hyperbolic model and its flat twin, or
# the twin with a bias where that was run. A pair counts once for each dimension that both
# have. `exact` marks methods with no seed.

hierarchy:
  - {chapter: "06", data: ".*", metric: MAP, pairs: [[ball, flat + bias]]}
  - {chapter: "06", data: "all nouns.*", metric: MAP, pairs: [["ball, untuned", flat + bias]]}
  - chapter: "07"
    data: ".*test pairs"
    metric: F1 at 10%
    pairs: [[hyperbolic cones, "flat cones, flat start"], ["distance, ball", "distance, flat"]]
  - chapter: "07"
    data: HyperLex nouns
    metric: Spearman
    pairs: [[hyperbolic cones, flat cones], ["distance, ball", "distance, flat"]]
  - {chapter: "07", data: taxonomy repair, metric: ".*", pairs: [[ball, flat]]}
  - {chapter: "08", data: mosses|advisers, metric: distortion, pairs: [[h-MDS, flat MDS]], exact: true}
  - {chapter: "08", data: mosses|advisers, metric: distortion, pairs: [[hyperbolic descent, flat descent]]}
  - {chapter: "09", data: "a tree's triplets", metric: agreement, pairs: [[hyperbolic, flat]]}
  - {chapter: "10", data: foods, metric: MAP, pairs: [[hyperbolic, flat + bias]]}
  - {chapter: "15", data: "a tree's own edges", metric: MAP, pairs: [["table, ball", "table, flat"]]}
  - {chapter: "17", data: mammals, metric: MAP, pairs: [[ball, flat]]}
  - {chapter: "22", data: tree, metric: distortion, pairs: [[H³, E³]]}
  - {chapter: "22", data: advisers, metric: distortion, pairs: [[H¹⁰, E¹⁰]]}

other:
  - {chapter: "08", data: diseases, metric: distortion, pairs: [[h-MDS, flat MDS]], exact: true}
  - {chapter: "08", data: diseases, metric: distortion, pairs: [[hyperbolic descent, flat descent]]}
  - {chapter: "09", data: materials, metric: agreement, pairs: [[hyperbolic, flat]]}
  - chapter: "09"
    data: Karate club|Books|Football
    metric: F1
    pairs: [[HyperGraph, DeepWalk], ["distance, ball", "distance, flat"]]
  - {chapter: "10", data: zoo|earthquakes|noise, metric: distortion, pairs: [[hyperbolic, flat]]}
  - {chapter: "22", data: cycle|ring of trees, metric: distortion, pairs: [[H³, E³]]}
  - {chapter: "22", data: cities|power grid, metric: distortion, pairs: [[H¹⁰, E¹⁰]]}
  - {chapter: "22", data: karate club, metric: ρ, pairs: [[1 time (hyperbolic), flat]]}
  - chapter: "23"
    data: Wikipedia.*
    metric: held-out loss
    pairs: [[Poincaré GloVe, flat GloVe], [TextHyper, flat twin]]
  - chapter: "25"
    data: MovieLens
    metric: nDCG@10
    pairs:
      - [HyperBPR, "HyperBPR, flat"]
      - [HyperML, "HyperML, flat"]
      - [H-Recom, "H-Recom, flat"]
      - [midpoint, "midpoint, flat"]
      - [LorentzFM, FM]
  - {chapter: "26", data: ".*", metric: MRR, pairs: [[MuRP, MuRE], [HyperKG, TransE]]}

network:
  - chapter: "12"
    data: PREFIX-10|SNLI.*|SICK
    metric: accuracy, %
    pairs: [["GRU, hyperbolic", "GRU, flat"]]
  - {chapter: "13", data: mixtures.*, metric: log-likelihood, pairs: [[HNN++, flat twin]]}
  - {chapter: "13", data: Multi30k.*, metric: perplexity, pairs: [[HAN, flat twin]]}
  - chapter: "14"
    data: ".*"
    metric: accuracy|5-way 1-shot
    pairs:
      - [ball, flat]
      - ["ball, clipped", "flat, clipped"]
      - ["ball, batch norm", "flat, batch norm"]
      - [ball prototypes, flat prototypes]
  - chapter: "15"
    data: link prediction.*|node classes.*|a tree's own edges
    metric: ".*"
    pairs: [[HGCN, GCN], ["HGCN, attention", "GCN, attention"], [HNN, MLP]]
  - chapter: "16"
    data: ".*"
    metric: ".*"
    pairs:
      - ["HGCN, origin", flat mean]
      - ["HGCN, node", flat mean]
      - [FMean, flat mean]
      - [HGAT, flat HGAT]
      - [GIL, flat GIL]
      - [HGNN, flat HGNN]
      - [H-STGCN, flat H-STGCN]
  - chapter: "18"
    data: ".*"
    metric: NLL
    pairs: [[wrapped, flat], [Riemannian, flat], ["wrapped, tangent", flat], ["Riemannian, tangent", flat]]
  - {chapter: "19", data: MNIST, metric: error, pairs: [[HWAE, flat WAE], [CCM-AAE, flat AAE]]}
  - {chapter: "19", data: captions, metric: surprise, pairs: [[APo-VAE, flat twin]]}
  - chapter: "20"
    data: MNIST
    metric: NLL
    pairs:
      - ["ball, normal", "flat, normal"]
      - ["ball, tangent coupling", "flat, RealNVP"]
      - ["ball, wrapped coupling", "flat, RealNVP"]
  - {chapter: "22", data: Cora|Airport, metric: accuracy, pairs: [[κ-GCN, GCN]]}
  - {chapter: "22", data: MNIST, metric: ".*", pairs: [[H6, E6]]}
  - {chapter: "24", data: ".*", metric: accuracy|MAP, pairs: [[HyperText, fastText], [HyperQA, flat twin]]}
  - chapter: "28"
    data: CLINC150
    metric: accuracy
    pairs:
      - [hyperplanes, "hyperplanes, flat"]
      - [Lorentz layers, "Lorentz layers, flat"]
      - [prototypes, "prototypes, flat"]
      - [names, "names, flat"]
      - [names and cones, "names and cones, flat"]

# Hyperbolic models that have a flat one beside them, and are not counted. An entry
# covers the data sets and, if it says so, only the models that match.
left out:
  - {chapter: "01", data: ".*", why: "Five curvatures stand against one plane. Chapters 08 and 22 fit the same data."}
  - {chapter: "02", data: ".*", why: "It measures one embedding in several ways."}
  - {chapter: "03", data: ".*", why: "It compares means of points that are hyperbolic already."}
  - {chapter: "05", data: ".*", why: "It compares optimisers, on a task that chapter 06 has too."}
  - {chapter: "06", data: mammals.*, models: "ball, untuned", why: "The untuned ball, where there is a tuned one."}
  - {chapter: "06", data: ".*", models: hyperboloid|LDistance|ball . bias, why: "The hyperboloid, LDistance and the ball with a bias, which would count one space four times."}
  - {chapter: "08", data: ".*", models: Sarkar.*, why: "Sarkar's construction, which has no flat form."}
  - {chapter: "11", data: ".*", why: "The points were embedded in hyperbolic space beforehand, so the flat classifiers play away from home."}
  - {chapter: "12", data: "PREFIX-[35]0", why: "The noisier prefixes, where the rates are borrowed and the flat model's fails."}
  - {chapter: "12", data: PREFIX-10|S.*, models: RNN.*|.*flat head, why: "The RNNs, of which only the flat one has a tanh, and the models that are half flat."}
  - {chapter: "15", data: link.*, models: .*fixed curvature|.*curved decoder, why: "Two ablations of HGCN."}
  - {chapter: "20", data: .*humps|earthquakes, why: "The humps are densities on the disk to begin with, and the earthquakes are on a sphere."}
  - {chapter: "21", data: ".*", why: "Linkage is another algorithm, not a flat twin, and the one trial in a plane is an ablation."}
  - {chapter: "22", data: ".*", models: ".*[SK×].*|. times.*", why: "Spheres, products and the other spaces that are not simply hyperbolic."}
  - {chapter: "27", data: ".*", why: "What is compared is a symmetry, not a space."}

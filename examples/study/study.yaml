# The study in section 3 of Mimno, Li and McCallum (2007), for any labelled corpus:
#
#     pamkit compare examples/study/study.yaml CORPUS --label COLUMN -o study
#
# Add `--sweeps 5 --folds 2` to try it out first. It is cut to cost roughly 35 minutes of one
# core on 130,000 tokens, and the cost is in proportion to the tokens:
#
# - Chains run 700 sweeps, not 5,000, and those of figure 3 run 2,100, not 10,000.
# - The paper crosses 10, 20 and 30 super-topics with 10, 20, 40, 60, 80 and 100 sub-topics. Here
#   10 super-topics get four or five sizes, and 20 and 30 meet them at 40 sub-topics; PAM and
#   hPAM2 also get 30 x 100.
# - Each model's other beta is tried at one size (LDA's at two).
# - pamkit's defaults run for the same 700 sweeps as the rest, not their own 1,000.
#
# The paper gives no starting alpha, so those are pamkit's. Its hLDA begins with a tree drawn from
# the prior; this one begins with pamkit's random start.

folds: 5
sweeps: 700

models:
  # Figures 4 and 5, tables 1 and 2: a random start, alpha learned, beta fixed.
  - &paper
    group: paper
    start: random
    name: LDA
    preset: lda
    options: {beta: 0.01, learn: [alpha]}
    grid: {topics: [10, 20, 40, 60, 100]}
  - <<: *paper
    name: PAM
    preset: pam
    grid:
      - {super_topics: 10, sub_topics: [20, 40, 60, 100]}
      - {super_topics: [20, 30], sub_topics: 40}
      - {super_topics: 30, sub_topics: 100}
  - <<: *paper
    name: hPAM1
    preset: hpam1
    options: {beta: 0.01, learn: [alpha], level_prior: 10}
    grid:
      - {super_topics: 10, sub_topics: [20, 40, 60, 100]}
      - {super_topics: [20, 30], sub_topics: 40}
  - <<: *paper
    name: hPAM2
    preset: hpam2
    options: {beta: 0.1, learn: [alpha]}
    grid:
      - {super_topics: 10, sub_topics: [10, 20, 40, 60, 100]}
      - {super_topics: [20, 30], sub_topics: 40}
      - {super_topics: 30, sub_topics: 100}
  # hLDA's alpha is the prior over a path's levels, which the paper holds at 10.
  - &hlda
    <<: *paper
    name: hLDA
    preset: hlda
    options: {depth: 3, alpha: 10, gamma: 1, beta: 0.1, learn: []}
    grid: {}

  # Beta 0.1 against 0.01, at 10 x 20. Runs that also stand above are done only once.
  - &beta
    group: beta
    start: random
    name: LDA
    preset: lda
    options: {learn: [alpha]}
    grid: {topics: [20, 100], beta: [0.01, 0.1]}
  - {<<: *beta, name: hPAM1, preset: hpam1, grid: &betas {beta: [0.01, 0.1]}}
  - {<<: *beta, name: hPAM2, preset: hpam2, grid: *betas}
  - {<<: *hlda, group: beta, grid: *betas}

  # Figure 3: one chain, scored as it goes.
  - <<: *paper
    group: convergence
    name: hPAM2
    preset: hpam2
    options: {beta: 0.1, learn: [alpha]}
    grid: {}
    sweeps: &stops [10, 50, 100, 200, 400, 700, 1400, 2100]
  - {<<: *hlda, group: convergence, sweeps: *stops}

  # pamkit's defaults: the clustered start, and each preset's own priors.
  - {group: defaults, name: LDA, preset: lda, grid: {topics: [20, 100]}}
  - {group: defaults, name: PAM, preset: pam, grid: &sizes {sub_topics: [20, 100]}}
  - {group: defaults, name: hPAM1, preset: hpam1}
  - {group: defaults, name: hPAM2, preset: hpam2, grid: *sizes}
  - {group: defaults, name: hLDA, preset: hlda}

  # The variants of hPAM2 that section 2.5 proposes, under the defaults, at 10 x 20.
  - {group: variants, name: hPAM2, preset: hpam2}
  - {group: variants, preset: private_public}
  - {group: variants, preset: skip_edges}
  - {group: variants, preset: multiple_exits}
  - {group: variants, preset: gated}

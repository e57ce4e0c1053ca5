"""What an expert would write without eaexact: the plain chain, then one library solve.

Rows come from FLINT's polynomial products. A chain is `(start, rows)`, where `rows` maps each
state short of the target to its row, and the start is a state or a law.
"""

import math
from itertools import combinations_with_replacement, product

import flint
import numpy as np
from flint import arb, arb_mat, arb_poly, fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

P = fmpq_poly([0, 1])


def compositions(types, size):
    for members in combinations_with_replacement(range(types), size):
        yield tuple(members.count(kind) for kind in range(types))


def even(size, classes):
    return tuple(size // classes + (k < size % classes) for k in range(classes))


def advance(counts, weights, a):
    n, chances = sum(counts), [0] * len(counts)
    others = [k for k, count in enumerate(counts) if count and k != a]
    for b, d in product(others, repeat=2):
        third = fmpq(counts[d], n - counts[a])
        if b != d:
            third += fmpq(counts[d], n - counts[a] - counts[b])
        case = fmpq(counts[b], n - counts[a]) * third / 2
        kept = weights[d] / (weights[b] + weights[d])
        for rival, chance in ((b, case * kept), (d, case * (1 - kept))):
            wins = weights[a] / (weights[a] + weights[rival])
            chances[a] += chance * wins
            chances[rival] += chance * (1 - wins)
    return chances


def bts_states(size, classes):
    return [counts for counts in compositions(classes, size) if sum(map(bool, counts)) > 2]


def expanded(forms):
    """The coefficients of a product of powers of rational linear forms, by exponents."""
    ring = fmpq_mpoly_ctx.get(("z", len(forms[0][0])), "lex")
    powers = (sum(p * z for p, z in zip(ps, ring.gens(), strict=True)) ** k for ps, k in forms)
    return math.prod(powers).to_dict()


def bts(size, classes):
    weights = [fmpq(1)] * classes
    rows = {
        counts: expanded([(advance(counts, weights, a), k) for a, k in enumerate(counts) if k])
        for counts in bts_states(size, classes)
    }
    return even(size, classes), rows


def flips(bits, p):
    """[from][to] on numbers of ones."""
    matrix = [[0] * (bits + 1) for _ in range(bits + 1)]
    chances = [p**k * (1 - p) ** (bits - k) for k in range(bits + 1)]
    for ones in range(bits + 1):
        for lost, won in product(range(ones + 1), range(bits - ones + 1)):
            ways = math.comb(ones, lost) * math.comb(bits - ones, won)
            matrix[ones][ones - lost + won] += ways * chances[lost + won]
    return matrix


def ga(bits, size, p=None):
    """Fitness is ones + 1, and the start is all zeros."""
    mutation, rows = flips(bits, fmpq(1, bits) if p is None else p), {}
    everything = list(compositions(bits + 1, size))
    for counts in (counts for counts in everything if not counts[-1]):
        mass = sum((k + 1) * count for k, count in enumerate(counts))
        shares = [(mutation[k], fmpq((k + 1) * n, mass)) for k, n in enumerate(counts) if n]
        child = [sum(row[j] * share for row, share in shares) for j in range(bits + 1)]
        if p is None:
            rows[counts] = expanded([(child, size)])
            continue
        rows[counts] = {
            to: math.prod(child[j] ** n / math.factorial(n) for j, n in enumerate(to) if n)
            * math.factorial(size)
            for to in everything
        }
    return (size,) + (0,) * bits, rows


def ga_in_p(bits, size):
    return ga(bits, size, P)


def one_plus_one(bits):
    """On OneMax from a uniform start, in the mutation rate."""
    rows = {}
    for ones, row in enumerate(flips(bits, P)[:-1]):
        rows[ones] = {ones: sum(row[: ones + 1]), **{j: row[j] for j in range(ones + 1, bits + 1)}}
    return {ones: fmpq(math.comb(bits, ones), 2**bits) for ones in range(bits + 1)}, rows


def system(rows):
    """I - Q."""
    return [[(to == at) - row.get(to, 0) for to in rows] for at, row in rows.items()]


def exact_mean(chain):
    start, rows = chain
    means = fmpq_mat(system(rows)).solve(fmpq_mat(len(rows), 1, [1] * len(rows)))
    return means[list(rows).index(start), 0]


def formula_mean(chain):
    """A numerator and a denominator, by fraction-free elimination."""
    start, rows = chain
    table = []
    for row in system(rows):
        row = [fmpq_poly(entry) for entry in (*row, 1)]
        scale = math.lcm(*(int(entry.denom()) for entry in row))
        table.append([(entry * scale).numer() for entry in row])
    pivot, size = fmpz_poly([1]), len(table)
    for k, top in enumerate(table):
        for row in table[k + 1 :]:
            for j in range(k + 1, size + 1):
                row[j] = (row[j] * top[k] - row[k] * top[j]) // pivot
        pivot = top[k]
    tops = [0] * size
    for k, row in reversed(list(enumerate(table))):
        tops[k] = (row[-1] * pivot - sum(row[j] * tops[j] for j in range(k + 1, size))) // row[k]
    law = start if isinstance(start, dict) else {start: 1}
    mean = sum(fmpq_poly(top) * law.get(state, 0) for top, state in zip(tops, rows, strict=True))
    shared = mean.gcd(fmpq_poly(pivot))
    return mean // shared, fmpq_poly(pivot) // shared


def cool_bts_mean(size, digits):
    """Three classes with energies 0, 1, 2 at T = 2, in balls."""
    flint.ctx.dps = digits + 20
    weights, states = [(arb(-energy) / 2).exp() for energy in range(3)], bts_states(size, 3)
    places, entries = [counts[1] * (size + 1) + counts[2] for counts in states], []
    for i, counts in enumerate(states):
        row = arb_poly([1])
        for a, count in enumerate(counts):
            p0, p1, p2 = advance(counts, weights, a)
            row *= arb_poly([p0, p2, *[0] * (size - 1), p1]) ** count
        coefficients = (-row).coeffs()
        entries.append([coefficients[place] for place in places])
        entries[i][i] += 1
    means = arb_mat(entries).solve(arb_mat(len(states), 1, [1] * len(states)), algorithm="lu")
    return means[states.index(even(size, 3)), 0]


def dense_success(bits, size, generations, crossover):
    """By a dense NumPy matrix on the populations without the optimum, from all zeros."""
    p = 1 / bits
    if crossover:
        strings = np.arange(2**bits)
        distance = np.bitwise_count(strings[:, None] ^ strings)
        mutation, fitness = p**distance * (1 - p) ** (bits - distance), distance[0] + 1.0
        first, second = np.meshgrid(strings, strings, indexing="ij")
        masks = [mask for cut in range(1, bits) for mask in (2**cut - 1, 2**bits - 2**cut)]
        mixing = sum(mutation[first & ~m | second & m] for m in masks) / len(masks)
    else:
        mutation, fitness = np.array(flips(bits, p)), np.arange(bits + 1) + 1.0
    counts = np.array([c for c in compositions(len(fitness), size) if not c[-1]], float)
    shares = counts * fitness / (counts @ fitness)[:, None]
    child = np.einsum("si,sj,ijk->sk", shares, shares, mixing) if crossover else shares @ mutation
    factorials = np.cumsum(np.log([1, *range(1, size + 1)]))
    matrix = np.log(child) @ counts.T
    matrix += factorials[-1] - factorials[counts.astype(int)].sum(axis=1)
    np.exp(matrix, out=matrix)
    arriving = -np.expm1(size * np.log1p(-child[:, -1]))
    law, success = (counts[:, 0] == size) * 1.0, 0.0
    for _ in range(generations):
        success, law = success + law @ arriving, law @ matrix
    return success

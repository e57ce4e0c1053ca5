"""The constants of every cost estimate, and of every choice between two methods.

An estimate multiplies these by sizes. They are times and sizes on the machine of
docs/performance.md, and are never measured while a question runs, so that it is answered or refused
alike everywhere. They need only be right to a factor of about three, and no answer's value depends
on them. `python -m benchmarks.unit_costs` fits them to measured work.

A name says its unit: `SECONDS_`, `BYTES_`, `GIGABYTES_`, or `RATIO_` for one cost over another.
Each heading names the module that uses the constants below it.
"""

# --- budget ---

# The quickest rate at which a question's memory grows.
GIGABYTES_PER_SECOND = 2
# The time between two measurements of memory, each of which takes about 30 microseconds.
SECONDS_BETWEEN_LOOKS = 0.005

# --- jobs.long_calls ---

# A call into FLINT that takes at most this long is not worth a worker.
SECONDS_UNINTERRUPTED = 1.2

# --- values.polynomial_sizes ---

# One machine word, which holds a short coefficient or the start of a term's exponents.
BYTES_PER_FLINT_WORD = 8
# A long coefficient, apart from its digits.
BYTES_PER_LONG_COEFFICIENT = 56
# One term in a Python dict, apart from its exponents and digits.
BYTES_PER_LISTED_TERM = 200
# One exponent of that term.
BYTES_PER_LISTED_EXPONENT = 50
# The digits of that term, for each bit.
BYTES_PER_LISTED_BIT = 0.25
# A gcd in one variable at worst, for each unit of the lesser degree times bits^1.5.
SECONDS_PER_GCD_UNIT = 1e-9
# A gcd or a factorisation in several variables at worst, for each term of the shorter operand.
SECONDS_PER_FACTORED_TERM = 3e-5
# Factoring in one variable at worst, for each unit of the degree squared.
SECONDS_PER_FACTORING_UNIT = 1e-6

# --- values.ratios ---

# One pair of terms in a large product in several variables, with the later work that it implies.
SECONDS_PER_PAIR_OF_TERMS = 2e-6

# --- arithmetic.balls ---

# Building one transition entry in balls, apart from its multiplications.
SECONDS_PER_BALL_ENTRY = 1.5e-6
# The multiplications of one entry, for each unit of bits^1.4.
SECONDS_PER_BALL_ENTRY_BIT = 2e-10
# One stored ball, apart from its digits.
BYTES_PER_BALL = 200
# The digits of a stored transition entry: bits for each byte.
RATIO_BALL_BITS_TO_BYTES = 3
# One entry of the matrix in a refined solve, apart from its multiplications.
SECONDS_PER_BALL_SOLVE_ENTRY = 1e-6
# The multiplications of that entry, for each unit of words^2.4.
SECONDS_PER_BALL_SOLVE_WORD = 2e-8
# One 64-bit word of an entry in a solve, which holds the matrix twice.
BYTES_PER_BALL_SOLVE_WORD = 16
# Starting a product of arrays of balls.
SECONDS_PER_BALL_ARRAY_CALL = 2e-5
# One term of that product, apart from its digits.
SECONDS_PER_BALL_PRODUCT = 6e-8
# The digits of that term, for each unit of bits^1.5.
SECONDS_PER_BALL_PRODUCT_BIT = 8e-12

# --- arithmetic.floats ---

# Building one transition entry in floats.
SECONDS_PER_FLOAT_ENTRY = 2e-8
# One stored transition entry: a float and its column.
BYTES_PER_FLOAT_ENTRY = 16
# A dense solve in floats, for each unit of states^3.
SECONDS_PER_FLOAT_SOLVE_STEP = 2.5e-11
# One entry of the matrix in that solve, with the copies that are made of it.
BYTES_PER_FLOAT_SOLVE_ENTRY = 20
# Starting a product of arrays of floats.
SECONDS_PER_FLOAT_ARRAY_CALL = 5e-6
# One term of that product.
SECONDS_PER_FLOAT_PRODUCT = 6e-10

# --- arithmetic.protocol ---

# A guess at one multiplication and addition of an unknown arithmetic's scalars.
SECONDS_PER_CUSTOM_PRODUCT = 1e-6
# A guess at one stored scalar of an unknown arithmetic.
BYTES_PER_CUSTOM_SCALAR = 200

# --- arithmetic.rational_functions ---

# One operation on rational functions, apart from their terms.
SECONDS_PER_FORMULA_OPERATION = 5e-6
# The terms of an entry that is built, for each unit of height.
SECONDS_PER_FORMULA_HEIGHT = 3e-7
# The digits of one operation, for each unit of height^2.
SECONDS_PER_FORMULA_BIT = 2e-9
# One stored rational function, apart from its terms.
BYTES_PER_FORMULA_ENTRY = 300
# The terms of a stored entry, for each unit of height^2.
BYTES_PER_FORMULA_BIT = 0.25
# One product in a convolution, for each unit of height^2.
BYTES_PER_CONVOLVED_BIT = 0.2
# How many products of two weights take as long as one weight in a packed convolution.
RATIO_PACKED_WEIGHT_TO_PRODUCT = 8
# How many degrees of a solution call for one more prime.
RATIO_DEGREE_TO_PRIMES = 20
# One term of the solution's series modulo one prime, apart from the matrix.
SECONDS_PER_SERIES_TERM = 1e-5
# The same term, for each unit of states^3.
SECONDS_PER_SERIES_SOLVE_STEP = 1.2e-9
# The same term, for each entry of the matrix and unit of its height.
SECONDS_PER_SERIES_MATRIX_ENTRY = 3e-9
# One coefficient of one unknown, for each prime.
BYTES_PER_SERIES_RESIDUE = 30
# The work space of such a solve, for each unit of degree^2.
BYTES_PER_SERIES_DEGREE_SQUARED = 20

# --- arithmetic.rationals ---

# Building one transition entry in rationals, apart from its multiplications.
SECONDS_PER_RATIONAL_ENTRY = 5e-7
# The multiplications of one entry, for each unit of bits^1.4.
SECONDS_PER_RATIONAL_ENTRY_BIT = 5e-11
# One stored integer, apart from its digits.
BYTES_PER_RATIONAL_ENTRY = 100
# The digits of a stored entry, for each bit.
BYTES_PER_RATIONAL_BIT = 0.25
# FLINT's solve over the integers, for each unit of states^3 words^2.
SECONDS_PER_RATIONAL_SOLVE_STEP = 2.5e-9
# One 64-bit word of an entry in that solve, with the copies that are made of it.
BYTES_PER_RATIONAL_SOLVE_WORD = 80
# Starting a product of arrays of integers.
SECONDS_PER_RATIONAL_ARRAY_CALL = 2e-5
# One term of that product, apart from its digits.
SECONDS_PER_RATIONAL_PRODUCT = 5e-8
# The digits of that term, for each bit.
SECONDS_PER_RATIONAL_PRODUCT_BIT = 3e-10

# --- arithmetic.recurrent_signs ---

# Each bit of the exact coefficients of a series.
SECONDS_PER_EXACT_TAIL_BIT = 2e-8
# The poles of a tail, for each unit of their number³ · bits of precision.
SECONDS_PER_POLE_STEP = 1e-9
# One term of a tail, on one interval of time.
SECONDS_PER_TAIL_TERM = 1e-5

# --- linear.dissection ---

# Assembling one entry of a front, and passing it on.
SECONDS_PER_FRONT_ENTRY = 1e-8
# Eliminating p states with r on their rim, for each unit of p (p^2 + p r + r^2).
SECONDS_PER_FRONT_PRODUCT = 6e-11

# --- linear.exact ---

# The longest that FLINT's solve over the integers takes, over its estimate.
RATIO_WORST_TO_ESTIMATED_SOLVE = 3

# --- linear.interpolation ---

# One update of the elimination at one point of the grid, modulo one prime.
SECONDS_PER_GRID_STEP = 2.5e-9
# Interpolating and lifting one residue of a solution.
SECONDS_PER_GRID_RESIDUE = 3e-8
# Setting up any grid.
SECONDS_PER_GRID = 0.01
# One pair of terms in fraction-free elimination, with its share of the division.
SECONDS_PER_ELIMINATED_PAIR = 6e-9
# The share of a grid's time for which elimination is tried first.
RATIO_ELIMINATION_TO_GRID = 0.3

# --- linear.matrix ---

# The part of a product of two balls that is Python's work, and is saved within a matrix.
SECONDS_SAVED_PER_BALL_IN_MATRIX = 4.5e-8
# One tile of a large product, by the cost of its single products. It really takes from a tenth to
# two thirds of this, which is how long an interrupt may wait.
SECONDS_PER_TILE = 3
# How much more an entry costs in a sparse product than in a dense one.
RATIO_SPARSE_TO_DENSE_ENTRY = 5

# --- linear.perron and linear.powers ---

# A step of inverse iteration takes so many products with the matrix.
RATIO_INVERSE_STEP_TO_PRODUCT = 10
# A shift takes so many steps, beside the solve of a dense block.
RATIO_SHIFT_TO_INVERSE_STEP = 4
# A characteristic polynomial and its roots, for each unit of states⁴ · words in an entry.
SECONDS_PER_CHARACTERISTIC_STEP = 3e-9
# Where squares in balls fall short, that polynomial may take so long for each bit that they had.
SECONDS_FOR_POLYNOMIAL_PER_BIT = 1e-3

# --- linear.solvers ---

# Eliminating one state of a path by itself, in floats.
SECONDS_PER_SPARSE_STATE = 2e-5

# --- linear.sparse ---

# How much more an update in a dict costs than a term in a product of arrays.
RATIO_SPARSE_UPDATE_TO_PRODUCT = 20

# --- linear.survival ---

# The work of one stretch of time that does not grow with the chain.
SECONDS_PER_STRETCH = 0.015
# The rest of it, beside one sparse elimination.
RATIO_STRETCH_TO_FACTORING = 2
# Loading SciPy's graphs and dense solvers.
SECONDS_TO_LOAD_SOLVERS = 0.2

# --- linear.system ---

# The fixed work for a row of an exact solve, in entries.
RATIO_EXACT_ROW_TO_ENTRY = 20
# How much more a term of an exact dot product costs, with its gcd, than one of integers.
RATIO_EXACT_DOT_TO_PRODUCT = 5
# How much more a sparse update costs in floats than an entry of a dense update.
RATIO_SPARSE_TO_DENSE_FLOAT_UPDATE = 3000

# --- probability.products ---

# How much quicker a coefficient comes from one of FLINT's products than from a pass.
RATIO_PASS_TO_KRONECKER = 2
# One (type, count) pair of a listed population.
SECONDS_PER_POPULATION_PAIR = 4e-7
# The tuple of a listed population, apart from its pairs.
BYTES_PER_POPULATION_TUPLE = 60
# One (type, count) pair in that tuple.
BYTES_PER_POPULATION_PAIR = 70

# --- probability.repeated_draws ---

# One draw in one listed outcome of `several`.
SECONDS_PER_SORTED_DRAW = 1e-7
# The same draw, stored in its tuple.
BYTES_PER_SORTED_DRAW = 10

# --- paths.walker ---

# Replaying one draw on a path, with the user's code around it.
SECONDS_PER_DRAW = 5e-7
# One distinct outcome of a walk, with its weight.
GIGABYTES_PER_OUTCOME = 4e-7
# Listing one item of a uniform choice.
SECONDS_PER_CHOSEN_ITEM = 1e-6
# One item of a uniform choice, with its weight.
GIGABYTES_PER_CHOSEN_ITEM = 1e-7

# --- display.plots ---

# Drawing one cell of a heat map.
SECONDS_PER_DRAWN_CELL = 3e-7
# The arrays that Matplotlib makes for one cell of a heat map.
GIGABYTES_PER_DRAWN_CELL = 1e-7

# --- formulas.series ---

# One product of two coefficients of a series.
SECONDS_PER_SERIES_PRODUCT = 1e-6

# --- chains.quick_look ---

# The wait that showing a hitting time or a trace in a notebook is worth.
SECONDS_FOR_SHOWING = 0.5

# --- driver.choosing ---

# The estimated wait that an exact answer is worth.
SECONDS_FOR_QUICK_EXACT = 2
# The estimated wait that certified digits are worth.
SECONDS_FOR_QUICK_DIGITS = 5

# --- driver.driver ---

# The estimated time that rationals may take once balls have failed twice.
SECONDS_FOR_EXACT_RETRY = 0.1
# How that time grows with each further failure, about as the cost of the balls does.
RATIO_EXACT_RETRY_GROWTH = 5

# --- driver.leading_terms ---

# Building one transition entry in leading terms.
SECONDS_PER_LEAD_ENTRY = 4e-6
# One stored leading term.
BYTES_PER_LEAD_ENTRY = 200
# A dense solve in leading terms, for each unit of states^3.
SECONDS_PER_LEAD_SOLVE_STEP = 6e-7
# What each state adds to that step, as the coefficients grow longer.
SECONDS_PER_LEAD_SOLVE_GROWTH = 2e-9
# One entry in that solve, to which each state adds about a byte.
BYTES_PER_LEAD_SOLVE_ENTRY = 300
# Starting a product of arrays of leading terms.
SECONDS_PER_LEAD_ARRAY_CALL = 2e-5
# One term of that product.
SECONDS_PER_LEAD_PRODUCT = 2e-6

# --- chains.bands ---

# A product in the arrays that build or solve a band, over one in a matrix product.
RATIO_BAND_TO_MATRIX_PRODUCT = 3
# The memory of a band with its factors and tables, over that of its entries as rows.
RATIO_BAND_TO_BUILT_MEMORY = 2
# Eliminating and substituting one state of a band, whatever its width.
SECONDS_PER_BAND_STATE = 3e-6
# Advancing a law by a band, whatever its window.
SECONDS_PER_BAND_STEP = 5e-6

# --- chains.distribution ---

# The bookkeeping of one unit of time, when the cost of a step varies.
SECONDS_PER_TICK = 2e-5
# A step within such a tick, with its masks and its possible states, over a plain step.
RATIO_TICK_STEP_TO_PLAIN_STEP = 4

# --- chains.graph ---

# Finding and numbering one state, whatever the arithmetic.
SECONDS_PER_GRAPH_STATE = 1e-4
# One state, with its law, its row and its place in the index.
BYTES_PER_GRAPH_STATE = 1500
# An entry in a list of outcomes that no other row shares: its state, its number, and their copies.
BYTES_PER_UNSHARED_ENTRY = 32

# --- chains.moment_bounds ---

# A direct solve that is estimated to take less than this is not worth avoiding.
SECONDS_OF_A_QUICK_SOLVE = 0.3

# --- chains.rowwise ---

# Listing an exact entry and converting it to an answer, over building it.
RATIO_LISTED_TO_BUILT_SECONDS = 3
# The memory of a listed entry and its answer, over that of a built one.
RATIO_LISTED_TO_BUILT_MEMORY = 2
# Putting one entry of the matrix into a dict.
SECONDS_PER_LISTED_MATRIX_ENTRY = 1e-6
# That entry's place in the dict.
GIGABYTES_PER_LISTED_MATRIX_ENTRY = 2e-7

# --- chains.stored ---

# The calls that make one step with a stored matrix, apart from its products.
SECONDS_PER_STORED_STEP = 1e-5
# How much quicker a term is in a product of two float matrices than in a step.
RATIO_FLOAT_SQUARING_SPEEDUP = 15
# The same in any other arithmetic.
RATIO_OBJECT_SQUARING_SPEEDUP = 2
# The memory of a built transition entry, over that of an entry of a dense square.
RATIO_BUILT_TO_SQUARE_ENTRY = 2
# The generations for each state, from which storing and squaring beats a model's own kernel.
RATIO_GENERATIONS_TO_STATES = 200

# --- chains.transient ---

# Reading and converting the answer for one generation.
SECONDS_PER_REPORTED_GENERATION = 2e-5
# The answer for one generation.
GIGABYTES_PER_REPORTED_GENERATION = 1e-6
# One state's exact probability, with the copies that a step makes, for each unit of its height.
GIGABYTES_PER_LAW_ENTRY_HEIGHT = 1e-9

# --- operators.mutation ---

# The time to list one mutant with its exact probability.
SECONDS_PER_LISTED_MUTANT = 1e-5
# The memory for one such entry.
GIGABYTES_PER_LISTED_MUTANT = 3e-7

# --- operators.spaces ---

# The time to find one type's fitness and level.
SECONDS_PER_RANKED_TYPE = 2e-5
# The memory for one type's fitness and level, and for the state that it makes at least.
GIGABYTES_PER_RANKED_TYPE = 1e-6

# --- models.boltzmann ---

# The time for one term of the sum over competitors, of which a steady-state row has classes^3.
SECONDS_PER_TOURNAMENT_CASE = 4e-6
# A product of several multinomial laws takes one entry's time, for each entry, per so many members.
RATIO_MEMBERS_PER_ROW_PASS = 12
# One term of the product from which a row on partitions is built.
SECONDS_PER_PARTITION_TERM = 2e-6
# A row on partitions takes about this long, times the square of the number of partitions.
SECONDS_PER_PAIR_OF_PARTITIONS = 1.5e-7

# --- models.lumpings.leading_ones ---

# The time to place one entry in a row, whatever the arithmetic.
SECONDS_PER_LEVEL_ENTRY = 3e-7
# The tables from which whole rows for several children are built, over the square of the levels.
RATIO_LEVEL_TABLES = 2
# An exact term of such a row, with its gcd, over an entry that is built.
RATIO_LEVEL_TERM_TO_ENTRY = 5

# --- models.matrix_free ---

# The time to apply one entry of the sparse selection step.
SECONDS_PER_POOL_ENTRY = 1.2e-9
# The memory for that entry: a float and a 32-bit column.
BYTES_PER_POOL_ENTRY = 12
# The time to gather one cell of the table in which members mutate.
SECONDS_PER_MUTATING_CELL = 2e-9
# The time to multiply that cell by one entry of the mutation matrix.
SECONDS_PER_MUTATING_PRODUCT = 5e-11
# The memory for that cell, with its copies.
BYTES_PER_MUTATING_CELL = 22
# The memory for one state's entries in the vectors of a step.
BYTES_PER_KERNEL_STATE = 40
# The memory for one member of a state, in the tables of members.
BYTES_PER_KERNEL_MEMBER = 16
# The time for one pair of states in the product of the tables of monomials.
SECONDS_PER_HALVES_PAIR = 6e-11
# The time to scale one monomial by the chance of one middle type.
SECONDS_PER_SCALED_MONOMIAL = 2e-10
# The memory for one monomial of one state, with its copies.
BYTES_PER_HALVES_MONOMIAL = 24
# The memory for one entry of the mixing tensor, with the laws that it is made from.
BYTES_PER_KERNEL_MIXING_ENTRY = 300

# --- models.motoki.approximations ---

# In the matrix products that breed children, floats are this much quicker than one by one.
RATIO_OF_FLOAT_BREEDING_SPEED = 100
# The same for other scalars.
RATIO_OF_OBJECT_BREEDING_SPEED = 10
# Listing one whole population takes as long as so many products of floats.
RATIO_OF_LISTED_POPULATION_TO_FLOAT_PRODUCT = 2000
# The same for other scalars.
RATIO_OF_LISTED_POPULATION_TO_OBJECT_PRODUCT = 20
# One listed population takes the memory of so many scalars.
RATIO_OF_LISTED_POPULATION_TO_SCALAR = 30

# --- models.motoki.proportional ---

# A product within the quadrature's matrix products is this much quicker than one outside.
RATIO_OF_QUADRATURE_MATRIX_SPEED = 50
# The exponentials and powers for one node and one head take as long as so many products.
RATIO_OF_QUADRATURE_NODE_TO_PRODUCT = 20

# --- models.motoki.ranks ---

# In the products of a level's matrices, floats are this much quicker than one by one.
RATIO_OF_FLOAT_LEVEL_MATRIX_SPEED = 100
# The same for other scalars, which only skip the half that is zero.
RATIO_OF_OBJECT_LEVEL_MATRIX_SPEED = 2
# One type and one pick make so many calls of NumPy.
RATIO_OF_ARRAY_CALLS_TO_RANK_PICK = 30

# --- models.populations ---

# The time to turn one row of members into a multiset.
SECONDS_PER_LISTED_POPULATION = 1e-5
# The memory for that multiset.
GIGABYTES_PER_LISTED_POPULATION = 1e-6
# The time to draw and count one member of a simulated population.
SECONDS_PER_RUNNING_MEMBER = 1e-5
# The memory for that member.
GIGABYTES_PER_RUNNING_MEMBER = 1e-7
# The memory for one count in the label of a state.
GIGABYTES_PER_LABEL_COUNT = 8e-9

# --- models.recurrences ---

# The fixed time of one step, whatever its size.
SECONDS_PER_RECURRENCE_STEP = 6e-4
# A step this quick is worth taking, to see how fast exact numbers really grow.
SECONDS_OF_A_TRIAL_STEP = 0.2
# One call of NumPy takes as long as so many products of floats.
RATIO_OF_ARRAY_CALL_TO_PRODUCT = 200

# --- models.runs ---

# The time to draw or look at one thing while a child is made: a bit, or a member.
SECONDS_PER_SIMULATED_DRAW = 1e-6
# The time to make one child, beyond its bits and the population, in such draws.
RATIO_SIMULATED_CHILD_TO_DRAW = 10
# The memory for one run's time.
GIGABYTES_PER_SIMULATED_RUN = 1e-8
# One bit of a child, whose masks are drawn whole, in draws.
RATIO_SIMULATED_BIT_TO_DRAW = 0.02
# The runs that are timed before any are sent to other processes.
SECONDS_BEFORE_SHARING_RUNS = 0.1
# The least work left that repays starting those processes.
SECONDS_OF_RUNS_TO_SHARE = 1.5
# The runs that are sent as one job.
SECONDS_PER_BATCH_OF_RUNS = 0.25
# The time to add one run's share of one type at one generation.
SECONDS_PER_TALLIED_SHARE = 2e-8
# The memory for the sums and the estimate of that share.
GIGABYTES_PER_TALLIED_SHARE = 5e-7

# --- models.survivors ---

# The time to form one next population, where one member changes.
SECONDS_PER_SWAPPED_ENTRY = 2e-6
# The time to form one next population, where several members change.
SECONDS_PER_TRUNCATED_ENTRY = 6e-6
# The time to find the survivors of one given brood.
SECONDS_PER_TRUNCATED_BROOD = 3e-5

# --- models.symbolic_counts ---

# The time that SymPy takes for one term of the advance matrix, which has classes^4.
SECONDS_PER_SYMPY_ADVANCE_TERM = 1e-3
# The time that it takes for one term of the child's law, which has types^3.
SECONDS_PER_SYMPY_CHILD_TERM = 1e-4
# The time that it takes for one monomial of a share under ranked selection.
SECONDS_PER_SYMPY_SHARE_TERM = 1e-3

# --- models.waves ---

# Gathering and weighing the value of one successor, in products within an array.
RATIO_WAVE_CELL_TO_PRODUCT = 10
# The calls of NumPy that solve one slice of populations.
SECONDS_PER_WAVE = 1.5e-5
# The moments, costs and start of one population, in stored entries of a row.
RATIO_WAVE_MEMORY_TO_ENTRY = 3

# --- models.vose.fixed_points ---

# The fixed time of applying the map once in floats.
SECONDS_PER_FLOAT_MAP = 1e-4
# The time of each of its products.
SECONDS_PER_FLOAT_MAP_PRODUCT = 1e-8
# Proving a point takes as long as so many steps in balls, and a fifth of one more for each type.
RATIO_OF_FIXED_POINT_PROOF_TO_STEP = 20

# --- models.lumpings.columns ---

# Building one transition entry takes as long as so many products within an array.
RATIO_OF_ENTRY_TO_COLUMN_PRODUCT = 4
# One part of a row on counts of columns, apart from its products.
SECONDS_PER_COLUMN_ROW_PART = 3e-4
# A chain of so many entries is quick in any arithmetic.
RATIO_OF_QUICK_CHAIN_TO_ENTRY = 5000
# A mean time with no matrix takes about so many steps.
RATIO_OF_MEAN_TIME_TO_STEP = 60

# --- models.lumpings.column_sweep ---

# Solving one block of a core, apart from its products, spread over all the core's levels.
SECONDS_PER_CORE_LEVEL = 5e-5
# One product in a sum over the children.
SECONDS_PER_SWEPT_PRODUCT = 1e-10
# One split of a core: its code, its state and that state's moments.
BYTES_PER_SWEPT_SPLIT = 64

# --- models.vose.maps ---

# One tournament of three given classes takes so many products.
RATIO_OF_TOURNAMENT_TO_PRODUCT = 10
# It takes the memory of so many scalars.
RATIO_OF_TOURNAMENT_TO_SCALAR = 30
# Mutating one bit of one string takes so many products.
RATIO_OF_MUTATED_BIT_TO_PRODUCT = 10
# In a product with the table of children, floats are this much quicker than one by one.
RATIO_OF_FLOAT_CHILD_TABLE_SPEED = 5

# --- analysis.critical ---

# Isolating real roots, for each unit of degree² · (degree + bits of the largest coefficient).
SECONDS_PER_SLOPE_ISOLATION_UNIT = 4e-10
# A resultant that proves a tie, for each unit of the fifth power of its two degrees' sum.
SECONDS_PER_TIE_RESULTANT_UNIT = 1e-10

# --- analysis.policies ---

# Numbering one action's row in one state, and putting it on the menu.
SECONDS_PER_ACTION_ROW = 3e-5
# Weighing up to k flips in all states of n bits takes this share of n k² products.
RATIO_FLIP_PRODUCTS_TO_CUBE = 0.4
# The exact means of a policy are taken to grow no more than so many times longer than they are.
RATIO_POLICY_GROWTH = 4
# Certifying one state's best value, for each unit of the square of its row's degree,
SECONDS_PER_TUNED_DEGREE_SQUARED = 3e-6
# where the degree counts as so much greater, for the work that any row takes.
RATIO_TUNING_OVERHEAD_TO_DEGREE = 20

# --- cli.matrix ---

# Computing and writing one possible transition.
SECONDS_PER_WRITTEN_ENTRY = 1e-5
# One possible transition, as an answer and as text.
GIGABYTES_PER_WRITTEN_ENTRY = 5e-7
# Writing one cell of the whole square, which is mostly zeros.
SECONDS_PER_SQUARE_CELL = 2e-6
# One cell of the whole square, as a reference and as text.
GIGABYTES_PER_SQUARE_CELL = 3e-8

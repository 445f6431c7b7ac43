"""Boards to send to a daemon, and the checks that every answer must pass."""

from itertools import groupby

from support.puzzles import random_walk, shuffled_board
from taquin.protocol.board import Board
from taquin.protocol.goal import read_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import ARRAY_NOTATIONS, Replay, after
from taquin.protocol.rules import read_sized_goal
from taquin.solvers.model.problem import Shape


def shuffled_rows(rows, cols, seed=0, goal="blank-last"):
    return shuffled_board(read_sized_goal(rows, cols, goal), seed).to_rows()


def walked_rows(rows, cols, steps, seed=0):
    goal = read_goal("blank-last", rows, cols)
    return after(goal, random_walk(Shape(rows, cols, goal.blank), steps, seed)).to_rows()


def endless_proof(seed=0):
    return {"board": shuffled_rows(6, 6, seed), "optimal": True, "stream": True}


def check_solution(board, solution, goal="blank-last"):
    metric, notation = Metric(solution["metric"]), solution["notation"]
    replay = Replay(Board.from_rows(board), metric)
    letters = replay.read(solution["moves"], notation)
    assert replay.board == read_sized_goal(len(board), len(board[0]), goal)
    assert solution["counts"] == {"single": len(letters), "multi": len(list(groupby(letters)))}
    assert solution["lower_bound"] <= solution["length"] == solution["counts"][metric]
    assert notation not in ARRAY_NOTATIONS or len(solution["moves"]) == solution["length"] * (1 + (notation == "cells"))
    assert solution["optimal"] == (solution["lower_bound"] == solution["length"])
    assert (solution["length"] - solution["lower_bound"]) % metric.step == 0

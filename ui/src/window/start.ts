import { mount } from "svelte";
import "../lib/base.css";
import { ignoreRepeatedClicks } from "../lib/clicks";
import Window from "./Window.svelte";

ignoreRepeatedClicks();
mount(Window, { target: document.body });
